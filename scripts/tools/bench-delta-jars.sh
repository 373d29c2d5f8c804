# The Java libraries of Iceberg's own Delta module, which is a peer of the benchmark.
inputs=("$root/bench/peers/delta/pom.xml")
path=$dir
. "$root/scripts/tools/maven.bash"

install_tool() {
  rm -rf "$dir"
  maven_libraries "${inputs[0]}" "$dir"
}
