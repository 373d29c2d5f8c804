package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// shardSchema is the argument shard.
func shardSchema() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true, Validators: []validator.Object{indexBelowCount{}},
		MarkdownDescription: markdown("Takes only one [share of the tables](../guides/sharding.md), so that several machines can split a lake. A table's name decides its shard. " +
			"Run every index, each with the same other arguments."),
		Attributes: map[string]schema.Attribute{
			"index": schema.NumberAttribute{Required: true, MarkdownDescription: markdown("Which shard this is, from 0 to 'count - 1'.")},
			"count": schema.NumberAttribute{
				Required: true, Validators: []validator.Number{within(config.ShardCounts)},
				MarkdownDescription: fmt.Sprintf("The number of shards, from %d to %d.", config.ShardCounts.Min, config.ShardCounts.Max),
			},
		},
	}
}

// indexBelowCount validates shard.index, once both numbers are known.
type indexBelowCount struct{}

func (indexBelowCount) Description(context.Context) string {
	return "index must be a whole number from 0 to count - 1"
}

func (v indexBelowCount) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (indexBelowCount) ValidateObject(_ context.Context, req validator.ObjectRequest, resp *validator.ObjectResponse) {
	index, _ := req.ConfigValue.Attributes()["index"].(types.Number)
	count, _ := req.ConfigValue.Attributes()["count"].(types.Number)
	if index.ValueBigFloat() == nil || count.ValueBigFloat() == nil || config.ShardCounts.Check(wholeNumber(count)) != nil {
		return
	}
	if err := config.CheckShardIndex(wholeNumber(index), wholeNumber(count)); err != nil {
		resp.Diagnostics.Append(invalidNumber(req.Path.AtName("index"), index, err))
	}
}

// warnOfLeavers names the tables of the state that the planned shard does not have.
func warnOfLeavers(label string, args *config.Arguments, before view, diags *diag.Diagnostics) {
	leavers := slices.DeleteFunc(before.names(), args.Shard.Tables().Has)
	if len(leavers) == 0 {
		return
	}
	slices.Sort(leavers)
	diags.AddWarning(titled(finding.Plural(len(leavers), "table")+" left to other shards", label), fmt.Sprintf(
		"This resource will no longer follow %s. No file is removed from a table for that. Make sure that every index from 0 to %d is run with this count.", names(leavers), args.Shard.Count-1))
}
