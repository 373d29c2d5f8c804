// Package parquetfile writes Parquet files with parquet-go, from a schema that reads like
//
//	id long!, 7:price decimal(9,2), at struct<city string, zip int!>, tags list<string>, attrs map<string,long>
//
// where "!" is required and "7:" a field id. Values are nil, numbers, strings, "12.50" for a decimal (of up
// to 18 digits), "2024-01-15" for a date, "2024-01-15T09:00:00" (in UTC) or a time.Time for a timestamp,
// []any for a list, and a Record for a struct or a map.
//
// Schemas and rows are written by programmers, so one that does not fit is a panic.
package parquetfile
