package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"

	"vidimus/internal/durable"
)

// folder stands in for gocloud.dev's fileblob, which syncs nothing, and leaves temporary files where no erasure looks.
// None is needed, since an object is read only after it has been written whole.
type folder struct{ *os.Root }

func openFolder(u *url.URL) (folder, error) {
	dir := u.Path
	if u.Host == "." {
		dir = "." + dir
	} else if u.Host != "" || dir == "" {
		return folder{}, ErrURL
	}
	if u.Query().Has("create_dir") {
		if err := errors.Join(os.MkdirAll(dir, 0o700), durable.Sync(path.Dir(path.Clean(dir)))); err != nil {
			return folder{}, err
		}
	}
	if u.Query().Has("prefix") {
		return folder{}, fmt.Errorf("%w: a folder takes no prefix", ErrURL)
	}
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the folder %s does not exist: make or mount it", dir)
	}
	return folder{root}, err
}

func (f folder) Write(_ context.Context, name string, _ int64, content io.Reader) error {
	if err := f.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := f.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Sync(), file.Close(), f.syncFolders(name))
}

// syncFolders makes a change of that name durable.
func (f folder) syncFolders(name string) error {
	for name != "." {
		name = path.Dir(name)
		if err := durable.Sync(path.Join(f.Name(), name)); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) Open(_ context.Context, name string, offset int64) (io.ReadCloser, error) {
	file, err := f.Root.Open(name)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f folder) Delete(_ context.Context, name string) error {
	err := f.Remove(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(err, f.syncFolders(name))
}
