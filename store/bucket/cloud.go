package bucket

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // azblob://
	_ "gocloud.dev/blob/s3blob"    // s3://
	"gocloud.dev/gcerrors"
)

const (
	// A service that is down or frozen must give a prompt error.
	timeout = 10 * time.Second
	// The libraries show no progress of a write, so it gets a further second for each such amount.
	leastBytesPerSecond = 256 << 10
	// The least that S3 takes. A write holds a few parts in memory.
	partBytes = 5 << 20
)

// cloud is a bucket of S3 or a container of Azure.
type cloud struct {
	*blob.Bucket
	name, prefix string
}

func openCloud(ctx context.Context, u *url.URL) (*cloud, error) {
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, ErrURL
	}
	u.RawQuery = query.Encode() // so that redact finds its end
	bucket, err := blob.DefaultURLMux().OpenBucketURL(ctx, u)
	return &cloud{bucket, u.Host, query.Get("prefix")}, redact(err)
}

func (c *cloud) Write(ctx context.Context, name string, size int64, content io.Reader) error {
	ctx, cancel := context.WithTimeout(ctx, timeout+time.Duration(size/leastBytesPerSecond)*time.Second)
	defer cancel()
	options := &blob.WriterOptions{ContentType: "text/plain", BufferSize: partBytes, MaxConcurrency: 2}
	if path.Ext(name) == ".pdf" {
		options.ContentType = "application/pdf"
	}
	return redact(c.Upload(ctx, name, content, options))
}

func (c *cloud) Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	stall := time.AfterFunc(timeout, cancel)
	defer stall.Stop()
	body, err := c.NewRangeReader(ctx, name, offset, -1, &blob.ReaderOptions{BeforeRead: silenceSDK})
	if err == nil {
		return &download{body, stall, cancel}, nil
	}
	cancel()
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, fs.ErrNotExist
	}
	return nil, redact(err)
}

// silenceSDK keeps S3's library from printing a warning for each answer without a checksum. The store has its own digest.
func silenceSDK(as func(any) bool) error {
	var options *[]func(*s3.Options)
	if as(&options) {
		*options = append(*options, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	}
	return nil
}

// download may take as long as its reader likes, but the service may not stall it.
type download struct {
	body   io.ReadCloser
	stall  *time.Timer
	cancel func()
}

func (d *download) Read(p []byte) (int, error) {
	d.stall.Reset(timeout)
	defer d.stall.Stop()
	n, err := d.body.Read(p)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, redact(err)
}

func (d *download) Close() error {
	defer d.cancel()
	return d.body.Close()
}

// Delete asks the service afterwards what it still holds under the name, so a bucket's settings are never assumed.
func (c *cloud) Delete(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := c.Bucket.Delete(ctx, name); err != nil && gcerrors.Code(err) != gcerrors.NotFound {
		return redact(err)
	}
	var client *s3.Client
	if c.As(&client) {
		return redact(deleteS3Remains(ctx, client, c.name, c.prefix+name))
	}
	return redact(c.checkAzureRemains(ctx, c.prefix+name))
}
