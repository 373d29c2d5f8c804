# The Java libraries of the benchmark's peers, in the folders spark and beam.
source=$root/bench/peers
inputs=("$source/spark/pom.xml" "$source/beam/pom.xml")
path=$dir
. "$root/scripts/tools/maven.bash"

install_tool() {
  rm -rf "$dir"
  maven_libraries "$source/spark/pom.xml" "$dir/spark"
  maven_libraries "$source/beam/pom.xml" "$dir/beam"
}
