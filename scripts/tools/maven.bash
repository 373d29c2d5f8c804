# Sourced by the recipes that install Java libraries, after they have set their inputs. It is no recipe itself.
inputs+=("$root/scripts/tools/maven.bash")

# maven_libraries POM FOLDER: copies the libraries that POM needs at run time into FOLDER.
# It leaves the JDK's path in $java, and that JDK first on PATH.
maven_libraries() {
  local mvn
  java=$("$root/scripts/tool" java)
  mvn=$("$root/scripts/tool" mvn)
  export PATH=${java%/*}:$PATH
  "$mvn" --batch-mode --quiet --file "$1" -DincludeScope=runtime -DoutputDirectory="$2" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
}
