package provider

import (
	"encoding/json"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func (c *core) identity() string { return string(c.privateKeys()[identityKey]) }

func TestAnIdentityLastsThroughRefreshesUpdatesAndFailures(t *testing.T) {
	c := registered(t)
	first := c.identity()
	check.Equal(t, "whether another resource has the same id", registered(t).identity() == first, false)
	c.put("a/2", laketest.IDs(2))
	c.arguments["exclude"] = []string{"*.tmp"}
	c.refresh()
	check.Equal(t, "the identity after a refresh", c.identity(), first)
	c.catalog.FailNextCommits("db.a", memcatalog.Rejection)
	c.apply()
	check.Contains(t, c.heard(), "failed to commit")
	check.Equal(t, "the identity after a failure", c.identity(), first)
	c.refresh()
	c.apply()
	check.Equal(t, "the identity after an update", c.identity(), first)
}

func TestAStateWithoutAnIdentityInheritsByItsOwnArguments(t *testing.T) {
	for _, refreshes := range []bool{true, false} {
		c := registered(t)
		c.private, c.arguments["exclude"] = nil, []string{"a/1"}
		if refreshes {
			c.refresh()
		}
		c.apply()
		who := must(decodeIdentity([]byte(c.identity()))).ofSource()
		check.Equal(t, "whether it is new, and gave a/1 and b/1 to db.a",
			[]bool{who.IsNew, who.Inherited("db.a", "s3://lake/a/1"), who.Inherited("db.a", "s3://lake/b/1")}, []bool{false, true, false})
	}
}

func TestAnIdentityOfAnotherVersion(t *testing.T) {
	for stored, says := range map[string]string{
		`{"version":99,"id":[]}`: "ERROR: Unreadable state: A newer release",
		`{"version":1}`:          "ERROR: Unreadable state: The resource's identity in its private state is damaged",
	} {
		c := registered(t)
		c.private = must(json.Marshal(map[string][]byte{identityKey: []byte(stored)}))
		c.refresh()
		check.Contains(t, c.heard(), says)
	}
}

// States hold this text.
func TestAStoredIdentityIsRead(t *testing.T) {
	who := must(decodeIdentity([]byte(`{"version":1,"id":"B","predecessors":["A"],` +
		`"inherited":{"work_dir":"/w","path_pattern":"lake/{t}/**","table":"db.{t}","exclude":["2"]}}`))).ofSource()
	check.Equal(t, "the identity", []any{who.ID, who.Predecessors, who.Inherited("db.a", "/w/lake/a/1"), who.Inherited("db.a", "/w/lake/a/2")},
		[]any{"B", []string{"A"}, true, false})
}
