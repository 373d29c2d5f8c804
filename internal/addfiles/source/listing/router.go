package listing

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// routed is a file with its partition values, and where it goes.
type routed struct {
	source.File
	to route.Destination
}

// isFolder is set for a folder that could not be listed.
func (r *routed) isFolder() bool { return r.Problem != nil && strings.HasSuffix(r.Path, "/") }

// router routes the files of one batch, in which those of a folder come together. It is for one goroutine.
type router struct {
	lake     Lake
	sequence *route.Sequence
	// partition is that of the key=value folders in hiveFolders.
	hiveFolders string
	partition   source.Partition
}

func (l Lake) newRouter() *router { return &router{lake: l, sequence: l.Router.Sequence()} }

func (r *router) route(f source.File) routed {
	out := routed{File: f}
	switch {
	case slices.ContainsFunc(r.lake.OwnFiles, func(own string) bool { return r.isOwn(f.Path, own) }):
		out.to = route.Destination{Skip: true}
	case out.isFolder():
		out.to = r.lake.Router.RouteFolder(f.Path)
	default:
		out.to = r.sequence.Route(f.Path)
		out.Partition = r.partitionOf(f.Path, out.to)
	}
	return out
}

func (r *router) partitionOf(path string, to route.Destination) source.Partition {
	if to.Table == "" {
		return ""
	}
	if folders := location.Folder(path[to.HiveFrom:]); folders != r.hiveFolders {
		r.hiveFolders, r.partition = folders, source.NewPartition(location.HiveFolders(folders))
	}
	return r.partition
}

// isOwn also matches what SQLite and we keep beside a file, such as its journal. A folder that holds the whole lake does not count.
func (r *router) isOwn(path, own string) bool {
	rest, ok := strings.CutPrefix(path, own)
	return ok && (rest == "" || rest[0] == '/' || rest == "-journal" || rest == "-wal" || rest == "-shm") &&
		!strings.HasPrefix(r.lake.Router.Prefix(), own)
}
