package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// element is parquet-go's SchemaElement, except that it can tell a field id of 0 from none.
type element struct {
	Type          thrift.Null[spec.Type]                `thrift:"1,optional"`
	TypeLength    thrift.Null[int32]                    `thrift:"2,optional"`
	Repetition    thrift.Null[spec.FieldRepetitionType] `thrift:"3,optional"`
	Name          string                                `thrift:"4,required"`
	NumChildren   thrift.Null[int32]                    `thrift:"5,optional"`
	ConvertedType thrift.Null[deprecated.ConvertedType] `thrift:"6,optional"`
	Scale         thrift.Null[int32]                    `thrift:"7,optional"`
	Precision     thrift.Null[int32]                    `thrift:"8,optional"`
	FieldID       thrift.Null[int32]                    `thrift:"9,optional"`
	LogicalType   thrift.Null[spec.LogicalType]         `thrift:"10,optional"`
}

// node is an element with its children.
type node struct {
	*element
	children []*node
}

func (n *node) isGroup() bool    { return len(n.children) > 0 || !n.Type.Valid }
func (n *node) isRepeated() bool { return n.Repetition.V == spec.Repeated }

// leaves counts the stored columns at and below n.
func (n *node) leaves() (count int) {
	if !n.isGroup() {
		return 1
	}
	for _, child := range n.children {
		count += child.leaves()
	}
	return count
}

func (n *node) isConverted(t deprecated.ConvertedType) bool {
	return n.LogicalType.V.Value == nil && n.ConvertedType.Valid && n.ConvertedType.V == t
}

// decodeElements decodes a list that the cursor has walked to its end, so its lengths are true.
func decodeElements(encoded []byte) ([]element, error) {
	var elements []element
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), encoded, &elements); err != nil {
		return nil, errors.New("its schema cannot be decoded")
	}
	return elements, nil
}

// growTree rebuilds the tree from Parquet's depth-first list.
func growTree(elements []element) (*node, error) {
	if len(elements) < 2 {
		return nil, errors.New("its schema has no columns")
	}
	root, rest, err := growNode(elements, 0)
	if err == nil && len(rest) > 0 {
		err = errors.New("its schema has columns without a parent")
	}
	return root, err
}

func growNode(elements []element, depth int) (n *node, rest []element, err error) {
	if depth > format.MaxNesting {
		return nil, nil, fmt.Errorf("its schema nests deeper than the limit of %d levels", format.MaxNesting)
	}
	if len(elements) == 0 {
		return nil, nil, errors.New("its schema has fewer columns than it claims")
	}
	n, rest = &node{element: &elements[0]}, elements[1:]
	if depth > 0 && (!n.Repetition.Valid || n.Repetition.V < spec.Required || n.Repetition.V > spec.Repeated) {
		return nil, nil, fmt.Errorf("column %q is neither required, optional nor repeated", n.Name)
	}
	for range n.NumChildren.V {
		var child *node
		if child, rest, err = growNode(rest, depth+1); err != nil {
			return nil, nil, err
		}
		n.children = append(n.children, child)
	}
	return n, rest, nil
}
