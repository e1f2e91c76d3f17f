package bucket

import (
	"context"
	"errors"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

// deleteS3Remains removes what deleting an object leaves: its versions, if the bucket keeps or ever kept any, and the
// parts of uploads that were cut short. No object's key begins with another's.
func deleteS3Remains(ctx context.Context, client *s3.Client, bucket, key string) error {
	unfinished, err := client.ListMultipartUploads(ctx, &s3.ListMultipartUploadsInput{Bucket: &bucket, Prefix: &key})
	if err != nil {
		return err
	}
	for _, upload := range unfinished.Uploads {
		_, err := client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &bucket, Key: upload.Key, UploadId: upload.UploadId})
		if err != nil && !hasCode(err, "NoSuchUpload") {
			return err
		}
	}
	// The second round is for the marker of someone else who is deleting it too.
	for round := 0; ; round++ {
		versions, err := s3Versions(ctx, client, bucket, key)
		if err != nil || len(versions) == 0 {
			return err
		}
		if round == 2 {
			return errors.New("it keeps what is deleted: turn off its versioning")
		}
		for _, version := range versions {
			if _, err := client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &bucket, Key: &key, VersionId: version}); err != nil {
				return fmt.Errorf("a version cannot be deleted: lift its object lock, or allow s3:DeleteObjectVersion: %w", err)
			}
		}
	}
}

func s3Versions(ctx context.Context, client *s3.Client, bucket, key string) (ids []*string, err error) {
	found, err := client.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: &bucket, Prefix: &key})
	if hasCode(err, "NotImplemented") { // a service that has no versions
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// Markers go last, or a version would for a moment be the object again.
	for _, version := range found.Versions {
		ids = append(ids, version.VersionId)
	}
	for _, marker := range found.DeleteMarkers {
		ids = append(ids, marker.VersionId)
	}
	return ids, nil
}

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[smithy.APIError](err)
	return ok && failure.ErrorCode() == code
}

// checkAzureRemains can only report: a soft-deleted blob stays until its retention ends.
func (c *cloud) checkAzureRemains(ctx context.Context, key string) error {
	var client *container.Client
	c.As(&client)
	pages := client.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{
		Prefix: &key, Include: container.ListBlobsInclude{Deleted: true, Versions: true, Snapshots: true, UncommittedBlobs: true},
	})
	for pages.More() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		if page.Segment != nil && len(page.Segment.BlobItems) > 0 {
			return errors.New("it keeps what is deleted: turn off soft delete and versioning for the account's blobs")
		}
	}
	return nil
}
