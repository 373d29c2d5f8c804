package manifest

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/apache/iceberg-go"
)

// benchSample is a manifest of 1,000 files of 20 columns.
func benchSample() sample {
	r := rand.New(rand.NewPCG(1, 4))
	s := newSample(2, "date", "string")
	for range 1000 {
		s.files = append(s.files, s.randomFile(r, 20))
	}
	return s
}

func timeWriting(b *testing.B, name string, write func() Written) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		var m Written
		for b.Loop() {
			m = write()
		}
		b.ReportMetric(float64(len(m.Bytes)), "B/manifest")
	})
}

func BenchmarkWrite(b *testing.B) {
	s := benchSample()
	timeWriting(b, "ours", s.write)
	timeWriting(b, "iceberg-go", func() Written { return s.libraryWrite(iceberg.ManifestContentData, allAdded) })
}

func BenchmarkMerge(b *testing.B) {
	s := benchSample()
	m := s.write()
	from := listed(s.version, sampleSnapshot, 1, 0, m.File)[0]
	timeWriting(b, "ours", func() Written {
		w := must(NewEncoder(s.version, s.schema, s.spec)).NewWriter(sampleSnapshot + 1)
		must(w.Carry(from, m.Bytes))
		return w.Finish("merged.avro")
	})
	timeWriting(b, "iceberg-go", func() Written {
		var out bytes.Buffer
		w := must(iceberg.NewManifestWriter(s.version, &out, s.spec.ToIceberg(), s.schema, sampleSnapshot+1))
		for _, e := range must(iceberg.ReadManifest(from, bytes.NewReader(m.Bytes), true)) {
			must(0, w.Existing(e))
		}
		must(0, w.Close())
		return Written{Bytes: out.Bytes()}
	})
}

func BenchmarkRewrite(b *testing.B) {
	s := benchSample()
	m := s.libraryWrite(iceberg.ManifestContentData, allAdded)
	from, encoder := listed(s.version, sampleSnapshot, 1, 0, m.File)[0], must(NewEncoder(s.version, s.schema, s.spec))
	timeWriting(b, "ours", func() Written {
		return must(encoder.Rewrite(sampleSnapshot+1, from, m.Bytes, keepAll)).Finish("rewritten.avro")
	})
}

func BenchmarkScan(b *testing.B) {
	m := benchSample().write()
	run := func(name string, want Listing, list func() (Listing, error)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if !bytes.Equal(must(list()), want) {
					b.Fatal("the listing is not what was written")
				}
			}
		})
	}
	run("ours", m.Listing, func() (Listing, error) { return List(m.Bytes) })
	run("iceberg-go", must(filesOf(m.Listing, nil)), func() (Listing, error) { return libraryList(m) })
}
