package provider

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

// longLists are the arguments that may have an entry for each file. The framework's time is quadratic in their length, so it gets them packed:
// the first element has all entries, and an unknown element follows if any of them is unknown. An empty list is not packed.
var longLists = []string{"files", "exclude", "remove_files"}

func longListsOf(args *config.Arguments) []*[]string {
	return []*[]string{&args.Files, &args.Exclude, &args.RemoveFiles}
}

// mostEntries bounds a long list. At this length, Terraform itself takes some 20 GB to show a plan.
const mostEntries = 50_000

// A packed entry is one of these marks, or its length in bytes, a colon and its text.
const (
	nullMark    = 'n'
	unknownMark = 'u'
)

func appendEntry(packed []byte, text string) []byte {
	return append(append(strconv.AppendInt(packed, int64(len(text)), 10), ':'), text...)
}

func entriesOf(packed string) iter.Seq[types.String] {
	return func(yield func(types.String) bool) {
		for rest := packed; rest != ""; {
			var entry types.String
			switch rest[0] {
			case nullMark:
				entry, rest = types.StringNull(), rest[1:]
			case unknownMark:
				entry, rest = types.StringUnknown(), rest[1:]
			default:
				digits, after, _ := strings.Cut(rest, ":")
				length, _ := strconv.Atoi(digits) // appendEntry wrote it.
				entry, rest = types.StringValue(after[:length]), after[length:]
			}
			if !yield(entry) {
				return
			}
		}
	}
}

// elementsOf is empty for a null or unknown list too.
func elementsOf(list tftypes.Value) (elements []tftypes.Value, err error) {
	if list.IsKnown() {
		err = list.As(&elements)
	}
	return elements, err
}

func packList(list tftypes.Value) (tftypes.Value, error) {
	elements, err := elementsOf(list)
	if len(elements) == 0 {
		return list, err
	}
	var (
		packed  []byte
		unknown []tftypes.Value
	)
	for _, element := range elements {
		switch {
		case !element.IsKnown():
			packed, unknown = append(packed, unknownMark), []tftypes.Value{element}
		case element.IsNull():
			packed = append(packed, nullMark)
		default:
			var text string
			if err := element.As(&text); err != nil {
				return list, err
			}
			packed = appendEntry(packed, text)
		}
	}
	return tftypes.NewValue(list.Type(), append([]tftypes.Value{tftypes.NewValue(tftypes.String, string(packed))}, unknown...)), nil
}

func unpackList(list tftypes.Value) (tftypes.Value, error) {
	elements, err := elementsOf(list)
	if len(elements) == 0 {
		return list, err
	}
	var packed string
	if err := elements[0].As(&packed); err != nil {
		return list, err
	}
	elements = nil
	for entry := range entriesOf(packed) {
		element, err := entry.ToTerraformValue(context.Background())
		if err != nil {
			return list, err
		}
		elements = append(elements, element)
	}
	return tftypes.NewValue(list.Type(), elements), nil
}

// unpacked are the entries of a long list as the framework has it.
func unpacked(list types.List) (entries []types.String) {
	if elements := list.Elements(); len(elements) > 0 {
		packed, _ := elements[0].(types.String)
		for entry := range entriesOf(packed.ValueString()) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func packTexts(texts []string) []string {
	if len(texts) == 0 {
		return texts
	}
	var packed []byte
	for _, text := range texts {
		packed = appendEntry(packed, text)
	}
	return []string{string(packed)}
}

// holder is a configuration, a plan or a state.
type holder interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

// getModel reads a model that has args in it, and unpacks those.
func getModel(ctx context.Context, from holder, model any, args *config.Arguments) diag.Diagnostics {
	diags := from.Get(ctx, model)
	for _, list := range longListsOf(args) {
		if len(*list) == 0 {
			continue
		}
		packed := (*list)[0]
		*list = nil
		for entry := range entriesOf(packed) {
			*list = append(*list, entry.ValueString())
		}
	}
	return diags
}

// packedArguments are arguments as they go back to the framework.
func packedArguments(args config.Arguments) config.Arguments {
	for _, list := range longListsOf(&args) {
		*list = packTexts(*list)
	}
	return args
}

func longListArgument(description string, each byParser, ifTooLong string) schema.ListAttribute {
	return schema.ListAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: markdown(description), Validators: []validator.List{longList{each, ifTooLong}},
	}
}

// longList validates one.
type longList struct {
	byParser
	ifTooLong string
}

func (v longList) ValidateList(ctx context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	const mostShown = 20
	entries := unpacked(req.ConfigValue)
	if len(entries) > mostEntries {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+req.Path.String(),
			fmt.Sprintf("It has %d entries, and the limit is %d, since Terraform's memory grows with the square of a list's length. %s", len(entries), mostEntries, v.ifTooLong))
		return
	}
	for i := 0; i < len(entries) && len(resp.Diagnostics) < mostShown; i++ {
		at := req.Path.AtListIndex(i)
		if entries[i].IsNull() {
			resp.Diagnostics.AddAttributeError(at, "Invalid "+at.String(), "It is null. Remove it, as compact() does.")
		}
		var found validator.StringResponse
		v.ValidateString(ctx, validator.StringRequest{Path: at, ConfigValue: entries[i]}, &found)
		resp.Diagnostics.Append(found.Diagnostics...)
	}
}
