package spill

// Blob is bytes that records refer to and do not hold. They are stored once, however many runs the
// record passes through, and are read only when asked for. The zero Blob is empty.
type Blob struct {
	block          *extent
	offset, length int64
}

// Blob transcodes the reference.
func (c *Coder) Blob(b *Blob) {
	c.Int(&b.length)
	if b.length > 0 {
		c.Int(&b.offset)
		Shared(c, &b.block)
	}
}

// BlobWriter stores blobs in the order in which they will be read. It is for one goroutine.
type BlobWriter struct {
	space *Space
	buf   []byte
	block *extent
}

// NewBlobWriter starts a sequence of blobs in a space.
func NewBlobWriter(space *Space) *BlobWriter { return &BlobWriter{space: space, block: &extent{}} }

// Put copies data. The blob can be read once Flush has been called.
func (w *BlobWriter) Put(data []byte) (Blob, error) {
	b := Blob{block: w.block, offset: int64(len(w.buf)), length: int64(len(data))}
	w.buf = append(w.buf, data...)
	if len(w.buf) < blockSize {
		return b, nil
	}
	return b, w.Flush()
}

// Flush stores the blobs so far.
func (w *BlobWriter) Flush() (err error) {
	if len(w.buf) > 0 {
		*w.block, err = w.space.keep(w.buf)
		w.buf, w.block = w.buf[:0], &extent{}
	}
	return err
}

// BlobReader reads blobs, quickest in the order in which they were written. Its zero value is ready, for one goroutine.
type BlobReader struct {
	block *extent
	data  []byte
}

// Read returns bytes that must not be changed.
func (r *BlobReader) Read(b Blob) ([]byte, error) {
	if b.length == 0 {
		return nil, nil
	}
	if b.block != r.block {
		data, err := b.block.read()
		if err != nil {
			return nil, err
		}
		r.block, r.data = b.block, data
	}
	return r.data[b.offset:][:b.length:b.length], nil
}
