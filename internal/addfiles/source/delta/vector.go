package delta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path"
	"strings"

	"github.com/google/uuid"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/vector"
)

// descriptor is how a log says where a deletion vector is.
type descriptor struct {
	StorageType, PathOrInlineDv string
	Offset, Cardinality         *int64
	SizeInBytes                 int64
}

// id is the protocol's uniqueId.
func (d *descriptor) id() string {
	switch {
	case d == nil:
		return ""
	case d.Offset == nil:
		return d.StorageType + d.PathOrInlineDv
	}
	return fmt.Sprintf("%s%s@%d", d.StorageType, d.PathOrInlineDv, *d.Offset)
}

func (d *descriptor) ref(folder *logfile.Folder) (ref vector.Ref, err error) {
	if d.Offset != nil {
		ref.Offset = *d.Offset
	}
	if d.Cardinality == nil || *d.Cardinality < 0 || min(ref.Offset, d.SizeInBytes) < 0 || max(ref.Offset, d.SizeInBytes) > math.MaxInt32 {
		return ref, errors.New("its cardinality, size or offset is missing or out of range")
	}
	ref.Rows, ref.Size = *d.Cardinality, d.SizeInBytes
	switch d.StorageType {
	case "i":
		bitmap, isZ85 := decodeZ85(d.PathOrInlineDv)
		// Z85 pads to a multiple of four bytes.
		if padding := int64(len(bitmap)) - ref.Size; !isZ85 || padding < 0 || padding > 3 || ref.Size == 0 {
			return ref, fmt.Errorf("it is not %d bytes in Z85", ref.Size)
		}
		return vector.Ref{Rows: ref.Rows, Inline: string(bitmap[:ref.Size]), Size: ref.Size}, nil
	case "p":
		ref.Path, err = folder.Locate(d.PathOrInlineDv)
	case "u":
		ref.Path, err = locateByUUID(folder, d.PathOrInlineDv)
	default:
		err = fmt.Errorf("its storageType %.20q is unknown", d.StorageType)
	}
	return ref, err
}

// locateByUUID takes the name of a folder, which may be empty, followed by a UUID in Z85.
func locateByUUID(folder *logfile.Folder, text string) (string, error) {
	const length = 20
	at := max(len(text)-length, 0)
	bytes, _ := decodeZ85(text[at:])
	id, err := uuid.FromBytes(bytes)
	if err != nil {
		return "", fmt.Errorf("%.100q does not end in a UUID", text)
	}
	return folder.Locate(url.PathEscape(path.Join(text[:at], "deletion_vector_"+id.String()+".bin")))
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// decodeZ85 reads each five digits as four bytes, the highest first.
func decodeZ85(text string) (decoded []byte, ok bool) {
	const group = 5
	for ; len(text) >= group; text = text[group:] {
		var word uint64
		for i := range group {
			digit := strings.IndexByte(z85Digits, text[i])
			word = word*uint64(len(z85Digits)) + uint64(digit)
			if digit < 0 || word > math.MaxUint32 {
				return nil, false
			}
		}
		decoded = binary.BigEndian.AppendUint32(decoded, uint32(word))
	}
	return decoded, text == ""
}
