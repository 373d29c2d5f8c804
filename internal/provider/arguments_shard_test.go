package provider

import (
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// Of two shards, the first has db.c and the second db.a.
func shardOf(index, count any) object { return object{"index": index, "count": count} }

func TestAShardIsValidated(t *testing.T) {
	for says, shard := range map[string]object{
		"Invalid shard.index: 4 cannot be used: shards are numbered from 0, and shard.count is 4; write a whole number from 0 to 3.": shardOf(4, 4),
		"Invalid shard.index: -1 cannot":                                               shardOf(-1, 4),
		"Invalid shard.index: 0.5 cannot":                                              shardOf(0.5, 4),
		"Invalid shard.count: 0 cannot be used: write a whole number from 1 to 100000": shardOf(0, 0),
		"Invalid shard.count: 1e+30 cannot":                                            shardOf(0, 1e30),
		"Must set a configuration value for the shard.index":                           shardOf(nil, 4),
	} {
		c := newCore(t)
		c.arguments["shard"] = shard
		c.validate()
		check.Equal(t, "the number of errors", len(c.said), 1)
		check.Contains(t, c.heard(), says)
	}
}

func TestWhatIsUnknownOfAShardIsNotHeldAgainstIt(t *testing.T) {
	c := newCore(t)
	c.arguments["shard"] = shardOf(1, 2)
	shard := tftypes.NewAttributePath().WithAttributeName("shard")
	for _, unknown := range []*tftypes.AttributePath{shard, shard.WithAttributeName("index"), shard.WithAttributeName("count")} {
		written := dynamic(must(tftypes.Transform(must(fromJSON(c.arguments, stateType()).Unmarshal(stateType())), func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
			if at.Equal(unknown) {
				return tftypes.NewValue(v.Type(), tftypes.UnknownValue), nil
			}
			return v, nil
		})))
		server := c.process()
		c.hear(must(server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{TypeName: registrationType, Config: written})).Diagnostics)
		check.Equal(t, "what validation says of an unknown "+unknown.String(), c.heard(), "")
		c.hear(must(server.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
			TypeName: registrationType, Config: written, ProposedNewState: written, PriorState: c.state,
		})).Diagnostics)
		check.Contains(t, c.heard(), "WARNING", "no preview")
	}
}

// Kept and saved scans go by the hash, and tables by the fingerprint.
func TestShardsShareTheirSourceButNoScan(t *testing.T) {
	args := config.Arguments{PathPattern: new("s3://lake/{t}/**"), Table: "db.{t}"}
	whole, hashes := must(args.Spec()).Fingerprint, map[string]bool{args.Hash(): true}
	for _, args.Shard = range []*config.Shard{{Index: 0, Count: 2}, {Index: 1, Count: 2}, {Index: 1, Count: 3}} {
		hashes[args.Hash()] = true
		check.Equal(t, "the fingerprint", must(args.Spec()).Fingerprint, whole)
	}
	check.Equal(t, "the distinct hashes", len(hashes), 4)
}

// runner is another resource with these arguments, on the same lake and catalog and with a state of its own.
func (c *core) runner(shard object) *core {
	other := newCore(c.t)
	other.lake, other.catalog, other.arguments = c.lake, c.catalog, maps.Clone(c.arguments)
	other.arguments["shard"] = shard
	return other
}

func (c *core) update() {
	time.Sleep(5 * time.Second)
	c.refresh()
	c.apply()
}

func (c *core) live(table string) string {
	return strings.ReplaceAll(strings.Join(must(c.catalog.Engine().LiveFiles(c.t.Context(), table)), " "), "s3://lake/", "")
}

func TestATableThatLeavesAShardKeepsItsFiles(t *testing.T) {
	for _, mode := range []string{"append", "mirror", "overwrite"} {
		synctest.Test(t, func(t *testing.T) {
			c := newCore(t)
			c.arguments["mode"], c.arguments["max_shrink_percent"] = mode, 100
			c.put("a/1", laketest.IDs(1))
			c.put("c/1", laketest.IDs(1))
			c.apply()
			c.heard()

			c.arguments["shard"] = shardOf(0, 2)
			c.lake.Remove("s3://lake/a/1")
			c.update()
			check.Contains(t, c.heard(), "WARNING: 1 table left to other shards (db.{t}, shard 0 of 2): This resource will no longer follow db.a.")
			check.Equal(t, "the state", tablesIn(c.state), "db.c registered 1/0")
			check.Equal(t, "the files of db.a", c.live("db.a"), "a/1")
			var attributes, outOfSync map[string]tftypes.Value
			must(0, must(c.state.Unmarshal(stateType())).As(&attributes))
			must(0, attributes["out_of_sync_tables"].As(&outOfSync))
			check.Equal(t, "the tables out of sync", len(outOfSync), 0)
			c.refresh()
			check.Equal(t, "what the next plan says", c.heard(), "")
		})
	}
}

// Under mirror only its own source can take a file out of a table.
func TestATableThatMovesIsFollowedAsTheSameSource(t *testing.T) {
	for name, move := range map[string]func(first *core) (heir *core){
		"to a shard with a state": func(first *core) *core {
			first.arguments["shard"] = shardOf(1, 2)
			return first
		},
		"to a resource that is no shard any more": func(first *core) *core {
			delete(first.arguments, "shard")
			return first
		},
		"to a new shard": func(first *core) *core {
			heir := first.runner(shardOf(1, 3))
			heir.apply()
			return heir
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				first := newCore(t)
				first.arguments["mode"], first.arguments["shard"] = "mirror", shardOf(0, 2)
				second := first.runner(shardOf(1, 2))
				for i, path := range []string{"a/1", "a/2", "c/1"} {
					first.put(path, laketest.IDs(i))
				}
				first.apply()
				second.apply()
				// The table's record has the arguments of its last commit, which are no longer anyone's.
				first.arguments["exclude"] = []string{"*.tmp"}
				first.update()

				heir := move(first)
				heir.update()
				check.Contains(t, tablesIn(heir.state), "db.a registered 2/0")
				heir.arguments["exclude"] = []string{"a/1"}
				heir.put("a/3", laketest.IDs(3))
				heir.update()
				check.Equal(t, "the files of db.a", heir.live("db.a"), "a/2 a/3")
			})
		})
	}
}

func TestAShardTakesTheNewFilesOfATableThatComesToIt(t *testing.T) {
	c := newCore(t)
	c.arguments["shard"] = shardOf(0, 2)
	c.put("a/1", laketest.IDs(1))
	c.put("c/1", laketest.IDs(1))
	c.apply()
	c.arguments["shard"] = shardOf(1, 2)
	c.refresh()
	c.apply()
	check.Equal(t, "the state", tablesIn(c.state), "db.a registered 1/0")
}
