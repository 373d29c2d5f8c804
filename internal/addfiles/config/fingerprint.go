package config

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// fingerprint takes a nil pattern for none. Tables store the result, so it must never change for the same arguments.
func fingerprint(pattern *route.Pattern, namesFiles bool, exclude []*route.Glob) source.Fingerprint {
	selection := []string{"listed"}
	if namesFiles {
		selection = []string{"named"}
	}
	if pattern != nil {
		selection = append(selection, pattern.String())
	}
	return fingerprintOf(selection, exclude)
}

func fingerprintOf(selection []string, exclude []*route.Glob) source.Fingerprint {
	globs := texts(exclude)
	slices.Sort(globs)
	return source.Fingerprint{Pattern: hashOf(selection), Exclude: hashOf(slices.Compact(globs))}
}

func texts(globs []*route.Glob) (out []string) {
	for _, g := range globs {
		out = append(out, g.String())
	}
	return out
}

func hashOf(parts []string) uint64 {
	var joined []byte
	for _, part := range parts {
		joined = append(binary.BigEndian.AppendUint32(joined, uint32(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return binary.BigEndian.Uint64(sum[:])
}
