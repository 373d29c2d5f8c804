package hive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// server answers as a metastore of some release would.
type server struct {
	names []string
	// lacks are the calls that it does not know, and limit is the most partitions in one answer.
	lacks []string
	limit int
	// withheld is named, but never given. vanishes counts the times that it is still named.
	withheld string
	vanishes int
	calls    map[string]int
}

func newServer(entries int) *server {
	s := &server{limit: partitionsPerCall, calls: map[string]int{}}
	for i := range entries {
		s.names = append(s.names, fmt.Sprint("n", i))
	}
	return s
}

func (s *server) client() metastore.Client { return New(s, io.NopCloser(nil)) }

func (s *server) tables(names []string) (tables []*hms.Table) {
	for _, name := range names {
		tables = append(tables, &hms.Table{TableName: name})
	}
	return tables
}

func (s *server) partitions(names []string) (partitions []*hms.Partition, _ *hms.MetaException) {
	if len(names) > s.limit {
		return nil, &hms.MetaException{Message: "too many partitions"}
	}
	for _, name := range names {
		if name != s.withheld {
			partitions = append(partitions, &hms.Partition{Values: []string{name}})
		}
	}
	return partitions, nil
}

func (s *server) Call(_ context.Context, method string, args, result thrift.TStruct) (meta thrift.ResponseMeta, _ error) {
	s.calls[method]++
	if slices.Contains(s.lacks, method) {
		return meta, thrift.NewTApplicationException(thrift.UNKNOWN_METHOD, "Invalid method name")
	}
	switch r := result.(type) {
	case *hms.ThriftHiveMetastoreGetAllTablesResult:
		r.Success = slices.Clone(s.names)
	case *hms.ThriftHiveMetastoreGetDatabaseResult:
		r.O1 = &hms.NoSuchObjectException{}
	case *hms.ThriftHiveMetastoreGetTableObjectsByNameResult:
		r.Success = s.tables(args.(*hms.ThriftHiveMetastoreGetTableObjectsByNameArgs).TblNames)
	case *hms.ThriftHiveMetastoreGetTableObjectsByNameReqResult:
		names := args.(*hms.ThriftHiveMetastoreGetTableObjectsByNameReqArgs).Req.TblNames
		if r.Success = (&hms.GetTablesResult_{Tables: s.tables(names)}); slices.Contains(names, s.withheld) {
			r.O1 = &hms.MetaException{Message: "permission denied"}
		}
	case *hms.ThriftHiveMetastoreGetPartitionNamesResult:
		if r.Success = s.names; s.calls[method] <= s.vanishes {
			r.Success = append(slices.Clone(s.names), s.withheld)
		}
	case *hms.ThriftHiveMetastoreGetPartitionsResult:
		r.Success, r.O2 = s.partitions(s.names[:min(len(s.names), int(args.(*hms.ThriftHiveMetastoreGetPartitionsArgs).MaxParts))])
	case *hms.ThriftHiveMetastoreGetPartitionsByNamesResult:
		r.Success, r.O1 = s.partitions(args.(*hms.ThriftHiveMetastoreGetPartitionsByNamesArgs).Names)
	case *hms.ThriftHiveMetastoreGetPartitionsByNamesReqResult:
		r.Success = &hms.GetPartitionsByNamesResult_{}
		r.Success.Partitions, r.O1 = s.partitions(args.(*hms.ThriftHiveMetastoreGetPartitionsByNamesReqArgs).Req.Names)
	default:
		return meta, fmt.Errorf("%s is not expected", method)
	}
	return meta, nil
}

func everything(string) bool { return true }

func TestEveryReleaseGivesAllItsEntriesInBatches(t *testing.T) {
	const entries = 40_000 // More than max_parts can count.
	for _, lacks := range []string{"get_table_objects_by_name_req", "get_table_objects_by_name", "get_partitions_by_names", "get_partitions_by_names_req"} {
		s := newServer(entries)
		s.lacks = []string{lacks}
		tables, tablesErr := s.client().Tables(t.Context(), "db", everything)
		partitions, partitionsErr := s.client().Partitions(t.Context(), "db", "t")
		check.Equal(t, "without "+lacks, fmt.Sprint(len(tables), len(partitions), tablesErr, partitionsErr), fmt.Sprint(entries, entries, nil, nil))
		check.Equal(t, "the calls for tables", s.calls["get_table_objects_by_name_req"], entries/tablesPerCall)
	}
}

func TestABatchShrinksToTheServersLimit(t *testing.T) {
	s := newServer(200)
	s.limit = 40
	partitions, err := s.client().Partitions(t.Context(), "db", "t")
	check.Equal(t, "the partitions", fmt.Sprint(len(partitions), err), "200 <nil>")
	s.limit = 0
	_, err = s.client().Partitions(t.Context(), "db", "t")
	check.Equal(t, "the error", fmt.Sprint(err), "too many partitions")
}

func TestAPartitionThatIsNamedAndNotGivenIsNeverLeftOut(t *testing.T) {
	for vanishes, want := range map[int]string{1: "5 <nil>", 3: "0 it names 6 partitions, and then has 5 of them"} {
		s := newServer(5)
		s.withheld, s.vanishes = "renamed", vanishes
		partitions, err := s.client().Partitions(t.Context(), "db", "t")
		check.Equal(t, "the partitions", fmt.Sprint(len(partitions), " ", err), want)
	}
}

func TestATableThatTheServerRejectsFailsAlone(t *testing.T) {
	s := newServer(150)
	s.withheld = "n42"
	tables, err := s.client().Tables(t.Context(), "db", func(name string) bool { return name != "n7" })
	check.Equal(t, "the tables", fmt.Sprint(len(tables), err), "149 <nil>")
	failed := slices.DeleteFunc(tables, func(t metastore.Table) bool { return t.Err == nil })
	if len(failed) != 1 || failed[0].Name != "n42" || failed[0].Err.Error() != "permission denied" {
		t.Errorf("these have failed: %+v", failed)
	}
}

func TestAMissingDatabaseIsNotAnEmptyOne(t *testing.T) {
	if _, err := newServer(0).client().Tables(t.Context(), "db", everything); !errors.Is(err, metastore.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
