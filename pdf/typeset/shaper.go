package typeset

import (
	"strings"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"

	"vidimus/pdf/typeset/fonts"
)

// Past these, a shaper forgets all its words, or all its plans.
const (
	maxCachedClusters = 16 << 10
	maxVoices         = 256
)

// voice is everything but a word's text that decides how it is shaped.
type voice struct {
	face     *fonts.Face
	script   language.Script
	language language.Language
	rtl      bool
}

// mainVoice has no language and one script, so that a plain word looks the same wherever it stands.
func mainVoice(face *fonts.Face) voice { return voice{face: face, script: language.Latin} }

// Latin letters stay apart: a record is read character by character.
var withoutLigatures = []harfbuzz.Feature{
	{Tag: ot.MustNewTag("liga"), Start: harfbuzz.FeatureGlobalStart, End: harfbuzz.FeatureGlobalEnd},
}

// shaper is HarfBuzz with a memory of words. Each session has its own, so nothing is locked. The zero shaper is ready.
type shaper struct {
	buffer *harfbuzz.Buffer
	fonts  map[*font.Font]*harfbuzz.Font
	voices map[voice]bool // those for which the buffer holds a plan

	words          map[voicedWord][]cluster
	cachedClusters int
}

type voicedWord struct {
	voice
	text string
}

// shape returns the clusters of a word, in the order of its text.
func (s *shaper) shape(text string, runes []rune, v voice) []cluster {
	if clusters, known := s.words[voicedWord{v, text}]; known {
		return clusters
	}
	if s.words == nil || s.cachedClusters > maxCachedClusters {
		s.words, s.cachedClusters = map[voicedWord][]cluster{}, 0
	}
	text = strings.Clone(text)
	clusters := clustersOf(s.run(runes, v), text, v)
	s.words[voicedWord{v, text}] = clusters
	s.cachedClusters += len(clusters)
	return clusters
}

// run returns a buffer that is valid until the next call.
func (s *shaper) run(runes []rune, v voice) *harfbuzz.Buffer {
	if !s.voices[v] {
		if s.buffer == nil || len(s.voices) == maxVoices {
			s.buffer, s.voices = harfbuzz.NewBuffer(), map[voice]bool{}
		}
		s.voices[v] = true
	}
	b := s.buffer
	b.Clear()
	b.Flags = harfbuzz.RemoveDefaultIgnorables
	b.Props = harfbuzz.SegmentProperties{Script: v.script, Language: v.language, Direction: harfbuzz.LeftToRight}
	if v.rtl {
		b.Props.Direction = harfbuzz.RightToLeft
	}
	var features []harfbuzz.Feature
	if v.script == language.Latin {
		features = withoutLigatures
	}
	b.AddRunes(runes, 0, len(runes))
	b.Shape(s.fontOf(v.face), features)
	return b
}

func (s *shaper) fontOf(face *fonts.Face) *harfbuzz.Font {
	if s.fonts == nil {
		s.fonts = map[*font.Font]*harfbuzz.Font{}
	}
	if s.fonts[face.Shaping] == nil {
		s.fonts[face.Shaping] = harfbuzz.NewFont(font.NewFace(face.Shaping))
	}
	return s.fonts[face.Shaping]
}
