package config

import (
	"fmt"
	"strconv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// Shard is the argument that splits a registration by table.
type Shard struct {
	Index int `tfsdk:"index"`
	Count int `tfsdk:"count"`
}

// ShardCounts is the range of shard.count.
var ShardCounts = Range{1, 100_000}

// CheckShardIndex is for shard.index, beside a count that has passed.
func CheckShardIndex(index, count float64) error {
	if err := (Range{0, int64(count) - 1}).Check(index); err != nil {
		return fmt.Errorf("shards are numbered from 0, and shard.count is %d; %w", int64(count), err)
	}
	return nil
}

// Tables is the part of the source that the shard has. A nil one has all.
func (s *Shard) Tables() source.Shard {
	if s == nil {
		return source.Shard{}
	}
	return source.Shard(*s)
}

func (s *Shard) check(p *parser) source.Shard {
	if s != nil {
		p.note("shard.count", strconv.Itoa(s.Count), ShardCounts.Check(float64(s.Count)))
		p.note("shard.index", strconv.Itoa(s.Index), CheckShardIndex(float64(s.Index), float64(s.Count)))
	}
	return s.Tables()
}

// Title tells a registration from others in messages.
func (a *Arguments) Title() string {
	if a.Shard == nil {
		return a.Table
	}
	return fmt.Sprintf("%s, shard %d of %d", a.Table, a.Shard.Index, a.Shard.Count)
}
