package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"vidimus/api/page"
	"vidimus/api/wire"
	"vidimus/quota"
	"vidimus/store"
)

const pathVerify = "/verify"

// public counts a route that anyone may use.
func (a *api) public(handle handler) handler { return a.byAddress(quota.Public, handle) }

var (
	punctuation = regexp.MustCompile(`[^\pL\pN]`)
	lookAlikes  = strings.NewReplacer("o", "0", "i", "1", "l", "1") // no id has these letters
	retypedPath = regexp.MustCompile(`(?i)^/verify(?:\W(.*))?$`)
)

// retypedID returns the id that was meant by someone who typed it from paper.
func retypedID(typed string) string {
	return lookAlikes.Replace(punctuation.ReplaceAllString(strings.ToLower(norm.NFKC.String(typed)), ""))
}

// linkedID returns the evidence that the visitor's link or QR code names, if any.
func linkedID(r *http.Request) string {
	typed := cmp.Or(r.PathValue("id"), r.URL.Query().Get("id"))
	return cmp.Or(retypedID(typed), typed) // nonsense names no evidence; it must not pass for no link
}

// unknownRoute forgives an address of the check that is in capitals, or has a slash or a dot too many.
func (a *api) unknownRoute(x *exchange) error {
	match := retypedPath.FindStringSubmatch(x.r.URL.Path)
	if match == nil || !isRead(x.r) {
		return reject(wire.CodeNotFound, "There is no such route. "+a.basePath+pathReference+" and "+a.basePath+"/openapi.json list them.")
	}
	meant := url.URL{Path: strings.TrimSuffix(pathVerify+"/"+retypedID(match[1]), "/"), RawQuery: x.r.URL.RawQuery}
	x.w.Header().Set("Location", a.basePath+meant.String())
	x.writeHeader(http.StatusFound)
	return nil
}

func (a *api) welcome(x *exchange) error {
	if linkedID(x.r) != "" { // the address of a verdict, opened again
		return a.checkID(x)
	}
	return x.show(http.StatusOK)(a.visit(x).Form(page.Result{Finding: page.Welcome}))
}

func (a *api) checkID(x *exchange) error {
	visit := a.visit(x)
	evidence, err := a.Store.EvidenceByID(x.r.Context(), visit.ID)
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && len(evidence.SHA256) == 0:
		return x.show(http.StatusNotFound)(visit.Form(page.Result{Finding: page.NoRecord}))
	case err != nil:
		return stored(err)
	}
	return x.show(http.StatusOK)(visit.Form(publicRecord(&evidence)))
}

// publicRecord is all that an id alone reveals.
func publicRecord(evidence *store.Evidence) page.Result {
	return page.Result{Finding: page.Record, SHA256: hex.EncodeToString(evidence.SHA256),
		SealedAt: evidence.SignedAt, Sealer: evidence.Sealer, Erased: evidence.Status == store.Erased}
}

func (a *api) checkFile(x *exchange) error {
	if err := x.readQuery("id", "lang"); err != nil { // with its id ignored, any genuine file would match
		return err
	}
	uploads, err := readUploads(x)
	if err != nil {
		return err
	}
	visit, status := a.visit(x), http.StatusOK
	var verdicts []page.Result
	for _, file := range uploads {
		verdict, err := a.judge(x.r.Context(), file, visit.ID)
		if err != nil {
			return stored(err)
		}
		verdict.FileName = file.name
		verdicts = append(verdicts, verdict)
		switch {
		case verdict.Finding == page.Match:
		case verdict.Finding != page.OtherMatch:
			status = http.StatusNotFound
		case status == http.StatusOK:
			status = http.StatusConflict
		}
	}
	return x.show(status)(visit.Verdicts(verdicts))
}

// judge gives the verdict on a file, which should be the evidence with the linked id, if there is one.
func (a *api) judge(ctx context.Context, file *upload, linked string) (page.Result, error) {
	if len(file.head) == 0 {
		return page.Result{Finding: page.Empty}, nil
	}
	digest := file.hash.Sum(nil)
	unmatched := page.Result{Finding: page.NoMatch, SHA256: hex.EncodeToString(digest)}
	// The whole file comes first, and is usually its own last revision.
	for _, candidate := range slices.Backward(slices.CompactFunc(append(file.revisions, digest), bytes.Equal)) {
		evidence, err := a.Store.EvidenceByDigest(ctx, candidate)
		switch isLinked := linked == "" || linked == evidence.ID; {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return page.Result{}, err
		case bytes.Equal(candidate, digest):
			return a.genuine(ctx, &evidence, isLinked)
		case isLinked:
			unmatched.Finding = page.Additions
			return unmatched, nil
		}
	}
	if !bytes.Contains(file.head, []byte("%PDF-")) {
		unmatched.Finding = page.NotPDF
	}
	return unmatched, nil
}

// genuine adds to the public record what the file itself tells its holder.
func (a *api) genuine(ctx context.Context, evidence *store.Evidence, isLinked bool) (page.Result, error) {
	client, err := a.Store.Client(ctx, evidence.ClientID)
	verdict := publicRecord(evidence)
	verdict.Finding, verdict.ID, verdict.Submitter, verdict.SubmittedPages = page.Match, evidence.ID, client.Name, evidence.SubmittedPages
	if !isLinked {
		verdict.Finding = page.OtherMatch
	}
	return verdict, err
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
