package api

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"vidimus/api/page"
	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/quota"
	"vidimus/store"
)

// An upload is hashed as it arrives and takes no memory, so the limit only has to be above any PDF issued here.
const maxUploadBytes = 1 << 30

// public counts a page of the verifier, and shows a browser its problems as a page too.
func (a *api) public(handle handler) handler {
	counted := a.byAddress(quota.Public, handle)
	return func(x *exchange) error {
		err := counted(x)
		if err == nil || !prefers(x.r.Header, mediaHTML) {
			return err
		}
		failure := problemFor(err)
		problem := a.problem(x, failure)
		switch failure.code {
		case wire.CodeRateLimited:
			problem.Detail = "There have been many checks from your network. Try again in " + strconv.Itoa(failure.retryAfter) + " seconds."
		case wire.CodeUnavailable, wire.CodeInternal:
			problem.Detail = "The service cannot look up its records just now. Try again in a minute."
		}
		return a.show(x, problem.Status, page.View{Finding: page.Error, Message: problem.Detail})
	}
}

// linkedID returns the evidence that the visitor's link or QR code names, if any. It may have been typed from paper.
func linkedID(r *http.Request) string {
	return strings.ToLower(strings.Join(strings.Fields(cmp.Or(r.PathValue("id"), r.URL.Query().Get("id"))), ""))
}

// show hands the link's id on from every page, so that no other genuine file can pass for the one that it names.
func (a *api) show(x *exchange, status int, view page.View) error {
	view.Base, view.ID = a.basePath, linkedID(x.r)
	html, err := page.Render(view)
	if err != nil {
		return err
	}
	x.w.Header().Set("Content-Security-Policy", page.Policy())
	x.w.Header().Set("Referrer-Policy", "no-referrer")
	x.write(status, mediaHTML+"; charset=utf-8", html)
	return nil
}

func (a *api) home(x *exchange) error {
	x.w.Header().Set("Location", a.basePath+"/verify")
	x.writeHeader(http.StatusFound)
	return nil
}

func (a *api) welcome(x *exchange) error {
	if linkedID(x.r) != "" { // the address of a verdict, opened again
		return a.checkID(x)
	}
	return a.show(x, http.StatusOK, page.View{Finding: page.Welcome})
}

func (a *api) checkID(x *exchange) error {
	evidence, err := a.Store.EvidenceByID(x.r.Context(), linkedID(x.r))
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && len(evidence.SHA256) == 0:
		return a.show(x, http.StatusNotFound, page.View{Finding: page.NoRecord})
	case err != nil:
		return stored(err)
	}
	return a.show(x, http.StatusOK, publicView(page.Record, &evidence, ""))
}

func (a *api) checkFile(x *exchange) error {
	if err := x.readQuery("id"); err != nil { // with its id ignored, any genuine file would match
		return err
	}
	name, digest, err := digestUpload(x)
	if err != nil {
		return err
	}
	evidence, err := a.Store.EvidenceByDigest(x.r.Context(), digest)
	switch linked := linkedID(x.r); {
	case errors.Is(err, store.ErrNotFound):
		return a.show(x, http.StatusNotFound, page.View{Finding: page.NoMatch, FileName: name, SHA256: hex.EncodeToString(digest)})
	case err != nil:
		return stored(err)
	case linked != "" && linked != evidence.ID:
		return a.show(x, http.StatusConflict, publicView(page.OtherMatch, &evidence, name))
	}
	return a.show(x, http.StatusOK, publicView(page.Match, &evidence, name))
}

func publicView(finding page.Finding, evidence *store.Evidence, fileName string) page.View {
	return page.View{Finding: finding, FileName: fileName, SHA256: hex.EncodeToString(evidence.SHA256),
		SealedAt: evidence.SignedAt, Erased: evidence.Status == store.Erased}
}

// digestUpload hashes the form field "file".
func digestUpload(x *exchange) (name string, digest []byte, err error) {
	noFile := reject(wire.CodeInvalidParameter, `Choose a file to check. It is sent as multipart/form-data, in the field "file".`)
	tooLarge := reject(wire.CodeTooLarge, "The file is over 1 GiB, larger than any issued here. Check that it is the right one.")
	if x.r.ContentLength > maxUploadBytes {
		return "", nil, tooLarge
	}
	paced := *x.r
	paced.Body = http.MaxBytesReader(x.w, io.NopCloser(transfer.Reader(x.w, x.r)), maxUploadBytes)
	form, err := paced.MultipartReader()
	if err != nil {
		return "", nil, noFile
	}
	for {
		part, err := form.NextPart()
		switch {
		case errors.Is(err, io.EOF) && digest != nil:
			return name, digest, nil
		case err != nil:
			return "", nil, noFile
		case part.FormName() == "id":
			return "", nil, badParameter("id", "goes in the query, as in /verify?id=…")
		case part.FormName() != "file":
			continue
		case digest != nil: // one verdict would be taken for all
			return "", nil, reject(wire.CodeInvalidParameter, "Send one file at a time.")
		}
		hash := sha256.New()
		size, err := io.Copy(hash, part)
		switch {
		case errors.As(err, new(*http.MaxBytesError)):
			return "", nil, tooLarge
		case err != nil:
			return "", nil, transfer.ErrIncomplete
		case size == 0:
			return "", nil, noFile
		}
		name, digest = part.FileName(), hash.Sum(nil)
	}
}

func (a *api) roots(x *exchange) error {
	roots, err := a.Store.Roots(x.r.Context())
	if err != nil {
		return stored(err)
	}
	if len(roots) == 0 {
		return unavailable(errors.New("no worker has announced a certificate yet"))
	}
	var bundle []byte
	for _, root := range roots {
		bundle = append(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root})...)
	}
	x.write(http.StatusOK, "application/x-pem-file", bundle)
	return nil
}
