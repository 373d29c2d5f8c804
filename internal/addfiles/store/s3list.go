package store

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"
)

// listers is the number of key ranges that a long listing is cut into.
const listers = 16

func (s *s3Store) List(ctx context.Context, folder string, options ListOptions, emit func(Batch)) error {
	return pruner{s.listFlat, s.level}.list(ctx, folder, options, emit)
}

func (s *s3Store) level(ctx context.Context, folder, token string) (level, error) {
	in := &s3.ListObjectsV2Input{Prefix: s.key(folder), Delimiter: aws.String("/")}
	if token != "" {
		in.ContinuationToken = &token
	}
	page, err := s.page(ctx, in)
	if err != nil {
		return level{}, err
	}
	found := level{objects: s.objects(page.Contents)}
	for _, p := range page.CommonPrefixes {
		found.folders = append(found.folders, s.root+*p.Prefix)
	}
	if *page.IsTruncated {
		found.next = *page.NextContinuationToken
	}
	return found, nil
}

// listFlat takes a request for each thousand keys, however many folders there
// are. A listing of several pages is cut into ranges that are listed side by side.
//
// Stores differ in the order of their keys, and in where they resume after a key that does not exist:
// SeaweedFS goes folder by folder. So no key is compared with a cut. A range begins wherever the store
// says, and runs until it meets the key with which another began.
func (s *s3Store) listFlat(ctx context.Context, folder string, emit func(Batch)) error {
	prefix := s.key(folder)
	openings, err := s.openRanges(ctx, prefix)
	if err != nil {
		return err
	}
	// Cuts that lead to the same key open one range. The listing's own first page always stays.
	first := openings[0]
	beginnings := map[string]*s3.ListObjectsV2Output{}
	openings = slices.DeleteFunc(openings, func(page *s3.ListObjectsV2Output) bool {
		if len(page.Contents) == 0 {
			return page != first
		}
		key := *page.Contents[0].Key
		beginnings[key] = cmp.Or(beginnings[key], page)
		return beginnings[key] != page
	})
	pool, ctx := errgroup.WithContext(ctx)
	for _, opening := range openings {
		folders := &folderTracker{root: folder, disabled: s.isDirectoryBucket()}
		if opening != first {
			folders.shared = s.root + *opening.Contents[0].Key
		}
		pool.Go(func() error {
			return s.listRange(ctx, prefix, opening, folders, emit, func(o types.Object) bool {
				other := beginnings[*o.Key]
				return other != nil && other != opening
			})
		})
	}
	return pool.Wait()
}

// isDirectoryBucket tells the buckets that list in no order, and cannot start after a key.
func (s *s3Store) isDirectoryBucket() bool { return strings.HasSuffix(s.bucket, "--x-s3") }

// openRanges returns the first page of each range, starting with that of the whole listing.
func (s *s3Store) openRanges(ctx context.Context, prefix *string) ([]*s3.ListObjectsV2Output, error) {
	first, err := s.page(ctx, &s3.ListObjectsV2Input{Prefix: prefix})
	if err != nil {
		return nil, err
	}
	var cuts []string
	if *first.IsTruncated && len(first.Contents) > 0 && !s.isDirectoryBucket() {
		if cuts, err = s.cuts(ctx, *prefix, *first.Contents[0].Key, *first.Contents[len(first.Contents)-1].Key); err != nil {
			return nil, err
		}
	}
	pages := make([]*s3.ListObjectsV2Output, 1+len(cuts))
	pages[0] = first
	pool, ctx := errgroup.WithContext(ctx)
	for i, cut := range cuts {
		pool.Go(func() (err error) {
			pages[1+i], err = s.page(ctx, &s3.ListObjectsV2Input{Prefix: prefix, StartAfter: &cut})
			return err
		})
	}
	return pages, pool.Wait()
}

// cuts returns keys that split what follows the first page, which ran from first
// to last. Any cuts give a whole listing; good ones give a quick one.
func (s *s3Store) cuts(ctx context.Context, prefix, first, last string) ([]string, error) {
	var candidates []string
	// The folders beside those of the first page, from the top down until there are enough.
	for folder := prefix; len(candidates) < listers; {
		name, _, deeper := strings.Cut(last[len(folder):], "/")
		if !deeper {
			candidates = append(candidates, guessCuts(first, last, len(folder))...)
			break
		}
		page, err := s.page(ctx, &s3.ListObjectsV2Input{Prefix: &folder, Delimiter: aws.String("/")})
		if err != nil {
			return nil, err
		}
		for _, p := range page.CommonPrefixes {
			if *p.Prefix > last {
				candidates = append(candidates, *p.Prefix)
			}
		}
		folder += name + "/"
	}
	slices.Sort(candidates)
	var cuts []string
	step := max(1, len(candidates)/listers)
	for i := step - 1; i < len(candidates); i += step {
		cuts = append(cuts, candidates[i])
	}
	return slices.Compact(cuts), nil
}

// guessCuts splits a folder of numbered or hashed names by the character before the first one in which its first page varies.
func guessCuts(first, last string, nameFrom int) []string {
	varies := 0
	for varies < len(first) && varies < len(last) && first[varies] == last[varies] {
		varies++
	}
	at := max(varies-1, nameFrom)
	if at >= len(last) || strings.ToValidUTF8(last[:at], "") != last[:at] {
		return nil
	}
	var cuts []string
	for _, c := range "0123456789abcdef" {
		if cut := last[:at] + string(c); cut > last {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}

// listRange lists from a page on, and stops before the first key that another range has.
func (s *s3Store) listRange(
	ctx context.Context, prefix *string, page *s3.ListObjectsV2Output, folders *folderTracker, emit func(Batch), isTaken func(types.Object) bool,
) (err error) {
	for err == nil {
		own := page.Contents
		following := ""
		if end := slices.IndexFunc(own, isTaken); end >= 0 {
			following = s.root + *own[end].Key
			own = own[:end]
		}
		objects := s.objects(own)
		for _, o := range objects {
			folders.pass(o.Path)
		}
		isLast := following != "" || !*page.IsTruncated
		if isLast {
			folders.leaveFor(following)
		}
		emit(Batch{Objects: objects, Done: folders.take()})
		if isLast {
			return nil
		}
		page, err = s.page(ctx, &s3.ListObjectsV2Input{Prefix: prefix, ContinuationToken: page.NextContinuationToken})
	}
	return err
}

// page fetches one page, with its keys decoded. They travel URL-encoded since XML cannot hold every key.
func (s *s3Store) page(ctx context.Context, in *s3.ListObjectsV2Input) (out *s3.ListObjectsV2Output, err error) {
	in.Bucket = &s.bucket
	in.MaxKeys = aws.Int32(pageSize)
	in.EncodingType = types.EncodingTypeUrl
	err = s.call(ctx, 0, func(ctx context.Context, region s3Option) error {
		var first plainEntries
		if out, err = s.client.ListObjectsV2(ctx, in, region, first.take); err != nil {
			return err
		}
		out.Contents = append(first, out.Contents...)
		if out.IsTruncated == nil || *out.IsTruncated && aws.ToString(out.NextContinuationToken) == "" ||
			slices.ContainsFunc(out.Contents, func(o types.Object) bool { return o.Key == nil || o.Size == nil }) {
			return transient{error: errors.New("a page of the listing is incomplete")}
		}
		return nil
	})
	if err != nil || out.EncodingType != types.EncodingTypeUrl {
		return out, err
	}
	decode := func(key *string) {
		if err == nil {
			*key, err = url.QueryUnescape(*key)
		}
	}
	for _, o := range out.Contents {
		decode(o.Key)
	}
	for _, p := range out.CommonPrefixes {
		decode(p.Prefix)
	}
	return out, err
}

func (s *s3Store) objects(page []types.Object) []Object {
	objects := make([]Object, len(page))
	for i, o := range page {
		objects[i] = Object{
			Path: s.root + *o.Key, Size: *o.Size, ModTime: aws.ToTime(o.LastModified).UnixNano(), ETag: etag(o.ETag), Archived: isArchive(string(o.StorageClass)),
		}
	}
	return objects
}

func (s *s3Store) Peek(ctx context.Context, folder string) ([]string, error) {
	page, err := s.page(ctx, &s3.ListObjectsV2Input{Prefix: s.key(folder)})
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return paths(s.objects(page.Contents)), nil
}

func (s *s3Store) isMissing(ctx context.Context, folder string) bool {
	_, err := s.page(ctx, &s3.ListObjectsV2Input{Prefix: s.key(folder)})
	return errors.Is(err, ErrNotFound)
}

func paths(objects []Object) []string {
	out := make([]string, len(objects))
	for i, o := range objects {
		out[i] = o.Path
	}
	return out
}
