package store

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
)

// folderMark is the metadata by which a hierarchical account, or Hadoop's driver, tells a folder from an empty file.
const folderMark = "hdi_isfolder"

// azureStore is one container.
type azureStore struct {
	pages
	client  *container.Client
	root    string
	retrier *retrier
}

func (s *azureStore) blob(location string) *blockblob.Client {
	return s.client.NewBlockBlobClient(location[len(s.root):])
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func azureETag(tag *azcore.ETag) string { return etag((*string)(tag)) }

func (s *azureStore) page(ctx context.Context, folder, token string) (objects []Object, next string, err error) {
	options := &container.ListBlobsFlatOptions{
		Prefix: new(folder[len(s.root):]), MaxResults: new(int32(pageSize)), Include: container.ListBlobsInclude{Metadata: true},
	}
	if token != "" {
		options.Marker = &token
	}
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		page, err := s.client.NewListBlobsFlatPager(options).NextPage(ctx)
		if err != nil {
			return azureError(err)
		}
		if page.Segment == nil {
			return errIncompletePage
		}
		next = orZero(page.NextMarker)
		objects, err = s.objects(page.Segment.BlobItems)
		return err
	})
	return objects, next, err
}

func (s *azureStore) List(ctx context.Context, folder string, options ListOptions, emit func(Batch)) error {
	return pruner{s.listFlat, s.level}.list(ctx, folder, options, emit)
}

func (s *azureStore) level(ctx context.Context, folder, token string) (found level, err error) {
	options := &container.ListBlobsHierarchyOptions{
		Prefix: new(folder[len(s.root):]), MaxResults: new(int32(pageSize)), Include: container.ListBlobsInclude{Metadata: true},
	}
	if token != "" {
		options.Marker = &token
	}
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		page, err := s.client.NewListBlobsHierarchyPager("/", options).NextPage(ctx)
		if err != nil {
			return azureError(err)
		}
		if page.Segment == nil {
			return errIncompletePage
		}
		found = level{next: orZero(page.NextMarker)}
		for _, prefix := range page.Segment.BlobPrefixes {
			if prefix.Name == nil {
				return errIncompletePage
			}
			found.folders = append(found.folders, s.root+*prefix.Name)
		}
		found.objects, err = s.objects(page.Segment.BlobItems)
		return err
	})
	return found, err
}

var errIncompletePage = transient{error: errors.New("a page of the listing is incomplete")}

func (s *azureStore) objects(items []*container.BlobItem) (objects []Object, err error) {
	for _, item := range items {
		p := item.Properties
		if item.Name == nil || p == nil || p.ContentLength == nil || p.LastModified == nil {
			return nil, errIncompletePage
		}
		o := Object{
			Path: s.root + *item.Name, Size: *p.ContentLength, ModTime: p.LastModified.UnixNano(), ETag: hex.EncodeToString(p.ContentMD5),
			Revision: azureETag(p.ETag), Archived: orZero(p.AccessTier) == blob.AccessTierArchive,
		}
		if o.Size == 0 && isAzureFolder(item.Metadata) {
			o.Path += "/"
		}
		objects = append(objects, o)
	}
	return objects, nil
}

func isAzureFolder(metadata map[string]*string) bool {
	for key, value := range metadata {
		if strings.EqualFold(key, folderMark) && orZero(value) == "true" {
			return true
		}
	}
	return false
}

func (s *azureStore) Stat(ctx context.Context, location string) (o Object, err error) {
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		p, err := s.blob(location).GetProperties(ctx, nil)
		if err != nil {
			return azureError(err)
		}
		o = Object{
			Path: location, Size: orZero(p.ContentLength), ModTime: orZero(p.LastModified).UnixNano(), ETag: hex.EncodeToString(p.ContentMD5),
			Revision: azureETag(p.ETag), Archived: orZero(p.AccessTier) == string(blob.AccessTierArchive),
		}
		return nil
	})
	return o, err
}

func (s *azureStore) Read(ctx context.Context, o Object, offset int64, buf []byte) error {
	return s.retrier.do(ctx, len(buf), func(ctx context.Context) error {
		answer, err := s.blob(o.Path).DownloadStream(ctx, &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: int64(len(buf))}})
		if err != nil {
			return azureError(err)
		}
		return ranged{answer.Body, orZero(answer.ContentRange), orZero(answer.ContentLength), azureETag(answer.ETag), o.Revision}.fill(o, offset, buf)
	})
}

func (s *azureStore) get(ctx context.Context, path string) (content []byte, err error) {
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		answer, err := s.blob(path).DownloadStream(ctx, nil)
		if err != nil {
			return azureError(err)
		}
		content, err = s.retrier.readAll(ctx, answer.Body, orZero(answer.ContentLength))
		return err
	})
	return content, err
}

func (s *azureStore) put(ctx context.Context, path string, content []byte) error {
	path, isFolder := strings.CutSuffix(path, "/")
	return s.retrier.do(ctx, len(content), func(ctx context.Context) error {
		options := &blockblob.UploadBufferOptions{}
		if isFolder {
			options.Metadata = map[string]*string{folderMark: new("true")}
		}
		_, err := s.blob(path).UploadBuffer(ctx, content, options)
		return azureError(err)
	})
}

func (s *azureStore) create(ctx context.Context, path string, content Content) error {
	ifAbsent := &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}}
	return s.retrier.do(ctx, int(content.Size()), func(ctx context.Context) error {
		options := &blockblob.UploadStreamOptions{BlockSize: min(uploadPart, content.Size()+1), AccessConditions: ifAbsent}
		_, err := s.blob(path).UploadStream(ctx, io.NewSectionReader(content, 0, content.Size()), options)
		if bloberror.HasCode(err, bloberror.BlobAlreadyExists, bloberror.ConditionNotMet) {
			return nil
		}
		return azureError(err)
	})
}

func (s *azureStore) remove(ctx context.Context, path string) error {
	return s.retrier.do(ctx, 0, func(ctx context.Context) error {
		_, err := s.blob(path).Delete(ctx, nil)
		return azureError(err)
	})
}

func azureError(err error) error {
	var (
		identity identityError
		response *azcore.ResponseError
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &identity):
		return identity.verdict()
	case !errors.As(err, &response):
		return transient{error: err}
	}
	answer := fmt.Errorf("the Azure store answered %d %s", response.StatusCode, response.ErrorCode)
	if bloberror.HasCode(err, bloberror.BlobArchived, bloberror.BlobBeingRehydrated) {
		return archived(answer)
	}
	return byStatus(response.StatusCode, answer)
}
