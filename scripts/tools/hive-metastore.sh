# A Hive metastore from its Maven artifacts, with a ready-made empty database that each run copies.
source=$root/scripts/hive-metastore
inputs=("$source/pom.xml" "$source/run")
. "$root/scripts/tools/maven.bash"

install_tool() {
  local schema=apache-hive-metastore-4.0.0-bin/scripts/metastore/upgrade/derby/hive-schema-4.0.0.derby.sql
  rm -rf "$dir"
  mkdir -p "$dir/bin"
  maven_libraries "$source/pom.xml" "$dir/lib"
  tar -xzOf "$dir"/lib/*-bin.tar.gz "$schema" >"$dir/schema.sql"
  rm "$dir"/lib/*-bin.tar.gz
  (cd "$dir" && "$java" -Dderby.system.durability=test -cp 'lib/*' sqlline.SqlLine --silent=true \
    -u 'jdbc:derby:database;create=true' -n APP -p mine -f schema.sql </dev/null >schema.log 2>&1) ||
    { cat "$dir/schema.log" && return 1; }
  echo "$java" >"$dir/java"
  cp "$source/run" "$path"
}
