<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>local.terraform.iceberg</groupId>
  <artifactId>bench-delta</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.apache.iceberg</groupId><artifactId>iceberg-delta-lake</artifactId><version>1.11.0</version></dependency>
    <!-- The module leaves these to its user. -->
    <dependency><groupId>io.delta</groupId><artifactId>delta-standalone_2.13</artifactId><version>3.3.2</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-api</artifactId><version>3.4.2</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-runtime</artifactId><version>3.4.2</version></dependency>
    <dependency><groupId>org.xerial</groupId><artifactId>sqlite-jdbc</artifactId><version>3.53.0.0</version></dependency>
  </dependencies>
</project>
