package manifest

import (
	"bytes"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
)

// Content is what a file holds.
type Content uint8

// The kinds of content.
const (
	Data Content = iota
	PositionDeletes
	EqualityDeletes
	DeletionVector
)

// filePathColumn is the id of the column in which a position delete file names data files.
const filePathColumn = 2147483546

// Live is a live entry of a data or delete manifest. It points into the manifest.
type Live struct {
	Listed
	Content Content
	// ContentSize is a deletion vector's share of its file, and otherwise Size.
	ContentSize int64
	// About is the path of the one data file that position deletes or a vector apply to, or nil if there may be several.
	About []byte

	metrics  []entry.Metric
	isMended bool
}

// EachLive reads the live entries of any writer's manifest. visit must keep nothing of them.
func EachLive(from iceberg.ManifestFile, encoded []byte, visit func(*Live) error) error {
	container, err := open(encoded)
	if err != nil {
		return err
	}
	var live Live
	return scanLive(container, from, func(e *scanned) error {
		if err := live.read(from, e); err != nil {
			return err
		}
		return visit(&live)
	})
}

func (l *Live) read(from iceberg.ManifestFile, e *scanned) error {
	*l = Live{Listed: e.listed(), ContentSize: e.size.value}
	if from.ManifestContent() == iceberg.ManifestContentData {
		return nil
	}
	var (
		content, vectorSize number
		lower, upper        []byte
		isPuffin            bool
	)
	for _, f := range e.file {
		d := e.decoder(f)
		switch f.id {
		case contentID:
			content = d.number(f.node)
		case formatID:
			isPuffin = bytes.EqualFold(d.text(f.node), []byte("puffin"))
		case contentSizeID:
			vectorSize = d.number(f.node)
		case lowerBoundsID:
			lower = d.bound(f.node, filePathColumn)
		case upperBoundsID:
			upper = d.bound(f.node, filePathColumn)
		}
		if d.failed {
			return avrofile.ErrDamaged
		}
	}
	switch {
	case content.value == int64(iceberg.EntryContentEqDeletes):
		l.Content = EqualityDeletes
	case content.value != int64(iceberg.EntryContentPosDeletes):
		return avrofile.ErrDamaged
	case isPuffin:
		l.Content, l.About, l.ContentSize = DeletionVector, e.referenced, vectorSize.or(l.Size)
	case e.referenced == nil && bytes.Equal(lower, upper):
		l.Content, l.About = PositionDeletes, lower
	default:
		l.Content, l.About = PositionDeletes, e.referenced
	}
	return nil
}

// bound reads a map of bounds, and returns that of one column or nil.
func (d *decoder) bound(bounds *avroNode, column int) (found []byte) {
	d.pairs(bounds, func(id int, t *avroNode) {
		if value := d.text(t); id == column {
			found = value
		}
	})
	return found
}
