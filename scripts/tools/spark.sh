# Spark with Iceberg's runtime, Delta Lake and a SQLite driver. Prints a folder to put on PYTHONPATH.
# It stays out of the shared Python environment because of its size.
path=$dir/site

install_tool() {
  local java mvn python artifact
  java=$("$root/scripts/tool" java)
  mvn=$("$root/scripts/tool" mvn)
  python=$("$root/scripts/tool" python)
  rm -rf "$dir"
  export PATH=${java%/*}:$PATH
  "$python" -m pip install --quiet --no-compile --target "$path" pyspark==4.1.4
  for artifact in org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0 org.xerial:sqlite-jdbc:3.54.1.0 \
    io.delta:delta-{spark_4.1_2.13,storage,kernel-api,kernel-defaults}:4.4.1; do
    "$mvn" --batch-mode --quiet -Dartifact="$artifact" -DoutputDirectory="$path/pyspark/jars" \
      org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy
  done
}
