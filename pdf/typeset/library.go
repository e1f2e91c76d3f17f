// Package typeset turns text into lines, lines into a page's operators, and what was drawn into embedded fonts.
//
// Each cluster that the shaper makes, be it a letter with its accents, an Indic syllable or an emoji sequence, becomes
// one glyph of a font written for the document, and each of its characters a one-byte code that maps back to it. So a
// line is a row of codes in any script, and copying it gives what was sent.
package typeset

import (
	"runtime"
	"sync"

	"vidimus/pdf/typeset/fonts"
)

// Style is a manner of type.
type Style uint8

// The styles. Mono covers Latin, Greek and Cyrillic; other scripts are drawn in it as in Regular.
const (
	Regular Style = iota
	Bold
	Mono
	styleCount
)

// Measures of the main typeface, as shares of its size.
const (
	Ascent    = 1.069
	Descent   = 0.293
	CapHeight = 0.714
	XHeight   = 0.536
)

// Library is the fonts that documents are set in. It is safe for concurrent use.
type Library struct {
	added []*fonts.Family

	// Not a sync.Pool: a session's shapers take milliseconds to build, and must outlive an idle spell.
	mutex sync.Mutex
	idle  []*Session
}

// NewLibrary makes a library of the built-in fonts and, for what they lack, those in fontDirs.
func NewLibrary(fontDirs ...string) (*Library, error) {
	library := &Library{}
	for _, dir := range fontDirs {
		families, err := fonts.ReadFolder(dir)
		if err != nil {
			return nil, err
		}
		library.added = append(library.added, families...)
	}
	return library, nil
}

// Begin starts a document in a language, given as a BCP 47 tag.
func (l *Library) Begin(language string) *Session {
	session := l.takeIdle()
	if session == nil {
		session = &Session{library: l}
	}
	session.reset(language)
	return session
}

func (l *Library) takeIdle() *Session {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.idle) == 0 {
		return nil
	}
	session := l.idle[len(l.idle)-1]
	l.idle[len(l.idle)-1] = nil
	l.idle = l.idle[:len(l.idle)-1]
	return session
}

func (l *Library) keepIdle(session *Session) {
	limit := 2 * runtime.GOMAXPROCS(0)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.idle) < limit {
		l.idle = append(l.idle, session)
	}
}

// mainFamily is the style's typeface for Latin, Greek, Cyrillic, digits and punctuation.
func (s Style) mainFamily() *fonts.Family {
	if s == Mono {
		return fonts.Mono
	}
	return fonts.Sans
}

func (s Style) faceOf(family *fonts.Family) *fonts.Face {
	if s == Bold {
		return family.Bold()
	}
	return family.Regular()
}
