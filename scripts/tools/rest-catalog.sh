# The server of the apache/iceberg-rest-fixture container, from its Maven artifacts.
source=$root/scripts/rest-catalog
inputs=("$source/pom.xml" "$source/Loopback.java" "$source/run")
. "$root/scripts/tools/maven.bash"

install_tool() {
  rm -rf "$dir"
  mkdir -p "$dir/bin"
  maven_libraries "$source/pom.xml" "$dir/lib"
  javac -proc:none -cp "$dir/lib/*" -d "$dir/classes" "$source/Loopback.java"
  echo "$java" >"$dir/java"
  cp "$source/run" "$path"
}
