import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.delta.DeltaLakeToIcebergMigrationActionsProvider;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Iceberg's snapshotDeltaLakeTable, speaking the protocol that bench/peer.go describes. It has no setting for threads. */
public final class DeltaPeer {
  public static void main(String[] args) throws IOException {
    var hadoop = new Configuration();
    // Without it, Hadoop looks for a checksum file beside each data file.
    hadoop.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    String warehouse = System.getenv("BENCH_WAREHOUSE");
    var catalog = new JdbcCatalog();
    catalog.setConf(hadoop);
    catalog.initialize("default", Map.of("uri", "jdbc:sqlite:" + System.getenv("BENCH_CATALOG"), "warehouse", warehouse));

    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      List<String> words = List.of(line.split("\t"));
      for (String folder : words.subList(2, words.size())) {
        String table = folder.substring(folder.lastIndexOf('/') + 1);
        DeltaLakeToIcebergMigrationActionsProvider.defaultActions()
            .snapshotDeltaLakeTable(folder)
            .as(TableIdentifier.of(words.get(1), table))
            .tableLocation(String.join("/", warehouse, words.get(1), table))
            .icebergCatalog(catalog)
            .deltaLakeConfiguration(hadoop)
            .execute();
      }
      System.out.println("done 0");
    }
    System.exit(0);
  }
}
