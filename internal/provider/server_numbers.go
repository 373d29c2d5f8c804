package provider

import (
	"cmp"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
)

// withNumbersAsText encodes a refreshed state with its numbers as text, which the protocol allows. Terraform 1.11 compares the
// stored and the refreshed state as Go values, and a number that it has parsed has another precision than one that came as an integer.
// So plan -refresh-only -detailed-exitcode would be 2 for any state with a number.
func withNumbersAsText(state tftypes.Value) (tfprotov6.DynamicValue, error) {
	tree, err := plain(state)
	if err != nil {
		return tfprotov6.DynamicValue{}, err
	}
	encoded, err := msgpack.Marshal(tree)
	return tfprotov6.DynamicValue{MsgPack: encoded}, err
}

// plain takes a value that is wholly known.
func plain(v tftypes.Value) (any, error) {
	if v.IsNull() {
		return nil, nil
	}
	switch v.Type().(type) {
	case tftypes.Object, tftypes.Map:
		var members map[string]tftypes.Value
		err, out := v.As(&members), map[string]any{}
		for name, member := range members {
			value, memberErr := plain(member)
			out[name], err = value, cmp.Or(err, memberErr)
		}
		return out, err
	case tftypes.List, tftypes.Set:
		var items []tftypes.Value
		err, out := v.As(&items), []any{}
		for _, item := range items {
			value, itemErr := plain(item)
			out, err = append(out, value), cmp.Or(err, itemErr)
		}
		return out, err
	}
	return plainPrimitive(v)
}

func plainPrimitive(v tftypes.Value) (any, error) {
	var (
		text   string
		flag   bool
		number big.Float
	)
	switch {
	case v.Type().Is(tftypes.Number):
		err := v.As(&number)
		return number.Text('f', -1), err
	case v.Type().Is(tftypes.Bool):
		err := v.As(&flag)
		return flag, err
	}
	err := v.As(&text)
	return text, err
}
