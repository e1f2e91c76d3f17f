// Package bucket keeps objects in S3, in Azure or in a folder. Its errors hold no secret of a URL.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"vidimus/store"
)

// ErrURL marks a URL that names no bucket.
var ErrURL = errors.New("the URL of the files is not of the form s3://BUCKET?region=…, azblob://CONTAINER or file:///FOLDER")

// Use gives the store the bucket at that URL, or none if it is empty. See store.Store.UseBucket.
func Use(ctx context.Context, record *store.Store, address string) error {
	if address == "" {
		return record.UseBucket(ctx, nil)
	}
	bucket, err := Open(ctx, address)
	if err != nil {
		return err
	}
	return record.UseBucket(ctx, bucket)
}

// Open takes a URL as gocloud.dev/blob spells it.
func Open(ctx context.Context, address string) (store.Bucket, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil: // its message would quote the URL
		return nil, ErrURL
	case u.Scheme == "file":
		return openFolder(u)
	case u.User != nil || strings.Contains(u.Path, "@"):
		return nil, fmt.Errorf("%w: credentials go in the environment", ErrURL)
	case strings.Trim(u.Path, "/") != "" || u.Query().Has("key"): // a path would be ignored, and a key serve for every object
		return nil, fmt.Errorf("%w: for a part of a bucket, add prefix=NAME/ to its parameters", ErrURL)
	case u.Scheme == "s3" || u.Scheme == "azblob":
		return openCloud(ctx, u)
	}
	return nil, ErrURL
}

var urlSecrets = regexp.MustCompile(`(://)(?:[^/?\s"]*@)?([^?\s"]*)(?:\?[^\s"]*)?`)

// redact takes passwords and parameters out of the URLs that the libraries quote, such as Azure's with its SAS token.
func redact(err error) error {
	if err == nil {
		return nil
	}
	return errors.New("the bucket: " + urlSecrets.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "$1$2"))
}
