package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"
)

// Blueprint is a table to be created.
type Blueprint struct {
	FormatVersion int
	Schema        *iceberg.Schema
	Spec          iceberg.PartitionSpec
	SortOrder     table.SortOrder
	Properties    map[string]string
}

// ErrCannotStage means that a catalog creates a table only in a call of its own.
var ErrCannotStage = errors.New("the catalog does not support staged creation")

func (b Blueprint) options() []icebergcatalog.CreateTableOpt {
	properties := map[string]string{table.PropertyFormatVersion: strconv.Itoa(b.FormatVersion)}
	maps.Copy(properties, b.Properties)
	return []icebergcatalog.CreateTableOpt{
		icebergcatalog.WithPartitionSpec(&b.Spec), icebergcatalog.WithSortOrder(b.SortOrder), icebergcatalog.WithProperties(properties),
	}
}

// Stage returns a table that does not exist yet but has a location, and the
// updates that create it. Committed together with a snapshot they create and fill
// the table at once, and unlike a catalog's create call they keep our field ids.
func (c *Catalog) Stage(ctx context.Context, name string, b Blueprint) (*Table, []table.Update, error) {
	if c.traits.ChoosesLocations {
		return c.stageOnServer(ctx, identifier(name), b)
	}
	id := identifier(name)
	location, err := c.newLocation(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	b.Properties = c.withUpkeep(nil, b.Properties)
	start := startOver{version: b.FormatVersion, updates: b.updates(uuid.New(), location)}
	builder := new(table.MetadataBuilder)
	if err := start.Apply(builder); err != nil {
		return nil, nil, err
	}
	metadata, err := builder.Build()
	if err != nil {
		return nil, nil, err
	}
	staged := table.New(id, metadata, "", c.storage(location), nil)
	return &Table{catalog: c, loaded: staged}, []table.Update{start}, nil
}

func (b Blueprint) updates(id uuid.UUID, location string) []table.Update {
	const lastAdded = -1
	return []table.Update{
		table.NewAssignUUIDUpdate(id), table.NewUpgradeFormatVersionUpdate(b.FormatVersion),
		table.NewAddSchemaUpdate(b.Schema), table.NewSetCurrentSchemaUpdate(lastAdded),
		table.NewAddPartitionSpecUpdate(&b.Spec, true), table.NewSetDefaultSpecUpdate(lastAdded),
		table.NewAddSortOrderUpdate(&b.SortOrder), table.NewSetDefaultSortOrderUpdate(lastAdded),
		table.NewSetLocationUpdate(location), table.NewSetPropertiesUpdate(b.Properties),
	}
}

// startOver applies updates to empty metadata. iceberg-go's own catalogs would
// start a new table from format version 2 and a schema 0 without columns.
type startOver struct {
	version int
	updates []table.Update
}

func (startOver) Action() string { return "start-over" }

func (startOver) PostCommit(context.Context, *table.Table, *table.Table) error { return nil }

func (s startOver) Apply(builder *table.MetadataBuilder) error {
	empty, err := table.NewMetadataBuilder(s.version)
	if err != nil {
		return err
	}
	*builder = *empty
	for _, update := range s.updates {
		if err := update.Apply(builder); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) stageOnServer(ctx context.Context, id []string, b Blueprint) (*Table, []table.Update, error) {
	s := &staging{}
	// Any staged update makes iceberg-go ask for a staged creation.
	options := append(b.options(), icebergcatalog.WithStagedUpdates(table.NewSetPropertiesUpdate(nil)))
	staged, err := c.inner.CreateTable(context.WithValue(c.bind(ctx), stagingKey{}, s), id, b.Schema, options...)
	if err != nil {
		switch s.status {
		case http.StatusBadRequest, http.StatusNotAcceptable, http.StatusNotImplemented:
			err = fmt.Errorf("%w: %w", ErrCannotStage, err)
		}
		return nil, nil, err
	}
	target := &Table{catalog: c, loaded: staged}
	b.Properties = c.withUpkeep(target, staged.Properties(), b.Properties)
	return target, b.updates(staged.Metadata().TableUUID(), staged.Location()), nil
}

// stager stops iceberg-go halfway through a staged creation. iceberg-go commits
// right after staging, when the manifests cannot exist yet: only the staged table
// says where they go and with which credentials. So that commit is not sent, but
// answered here with the staged table.
type stager struct{ next http.RoundTripper }

type staging struct {
	status int
	answer []byte
}

type stagingKey struct{}

func (t stager) RoundTrip(request *http.Request) (*http.Response, error) {
	s, _ := request.Context().Value(stagingKey{}).(*staging)
	if s == nil || request.Method != http.MethodPost {
		return t.next.RoundTrip(request)
	}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Request: request}
	if s.status != http.StatusOK {
		var err error
		if response, err = t.next.RoundTrip(request); err != nil {
			return nil, err
		}
		s.status = response.StatusCode
		s.answer, err = io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return nil, err
		}
		s.answer = located(s.answer)
	}
	response.Body = io.NopCloser(bytes.NewReader(s.answer))
	response.ContentLength = int64(len(s.answer))
	return response, nil
}

// located gives a staged table the metadata location that it does not have yet. iceberg-go
// picks the storage and the vended credentials by it, and would take none for a local path.
func located(answer []byte) []byte {
	var (
		fields   map[string]json.RawMessage
		location string
		metadata struct{ Location string }
	)
	if json.Unmarshal(answer, &fields) != nil || json.Unmarshal(fields["metadata"], &metadata) != nil {
		return answer
	}
	if json.Unmarshal(fields["metadata-location"], &location) == nil && location != "" {
		return answer
	}
	// Neither can fail: one is a string, and the other was just parsed.
	fields["metadata-location"], _ = json.Marshal(strings.TrimSuffix(metadata.Location, "/") + "/metadata/staged.metadata.json")
	answer, _ = json.Marshal(fields)
	return answer
}
