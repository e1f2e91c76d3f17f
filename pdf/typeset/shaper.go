package typeset

import (
	"strings"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"

	"vidimus/pdf/typeset/fonts"
)

// Past the first, a shaper evicts its cached words. Past the others, it empties its caches.
const (
	maxWordClusters   = 16 << 10
	maxCachedClusters = 24 << 10
	maxShapeCaches    = 256
)

// shapeKey is everything but a word's text that decides how it is shaped.
type shapeKey struct {
	face     *fonts.Face
	script   language.Script
	language language.Language
	rtl      bool
}

// mainShapeKey has no language and one script, so that a plain word looks the same wherever it stands.
func mainShapeKey(face *fonts.Face) shapeKey { return shapeKey{face: face, script: language.Latin} }

// Latin letters stay apart: a record is read character by character.
var withoutLigatures = []harfbuzz.Feature{
	{Tag: ot.MustNewTag("liga"), Start: harfbuzz.FeatureGlobalStart, End: harfbuzz.FeatureGlobalEnd},
}

// shaper is HarfBuzz with caches. Each session has its own, so nothing is locked. The zero shaper is ready.
type shaper struct {
	buffer *harfbuzz.Buffer // holds a plan for each cache
	fonts  map[*font.Font]*harfbuzz.Font
	caches map[shapeKey]*shapeCache
	latest *shapeCache

	wordClusters []cluster // of all the caches' words
	cached       int       // how many clusters the caches hold besides those
	clusterKey   []byte
}

// shapeCache is what has been shaped with one shapeKey. New words never stop coming, but they are made of the same few
// clusters, so those outlast them. So do single characters, which are the words of East Asian text.
type shapeCache struct {
	shapeKey
	font       *harfbuzz.Font
	words      map[string][]cluster
	characters map[rune][]cluster
	clusters   map[string][]cluster // by appendClusterKey
}

// shape returns the clusters of a word, in the order of its text. They are valid until the next call.
func (s *shaper) shape(text string, runes []rune, key shapeKey) []cluster {
	cache := s.cacheFor(key)
	if len(runes) == 1 {
		clusters, known := cache.characters[runes[0]]
		if !known {
			clusters = s.appendClusters(nil, s.run(runes, key), text, cache)
			cache.characters[runes[0]] = clusters
			s.cached += len(clusters)
		}
		return clusters
	}
	if clusters, known := cache.words[text]; known {
		return clusters
	}
	if len(s.wordClusters) > maxWordClusters {
		s.evictWords()
	}
	start := len(s.wordClusters)
	s.wordClusters = s.appendClusters(s.wordClusters, s.run(runes, key), text, cache)
	if cache.words == nil {
		cache.words = map[string][]cluster{}
	}
	cache.words[strings.Clone(text)] = s.wordClusters[start:]
	return s.wordClusters[start:]
}

func (s *shaper) evictWords() {
	for _, cache := range s.caches {
		cache.words = nil
	}
	s.wordClusters = s.wordClusters[:0]
}

// cacheFor gives the same cache until something more has been cached.
func (s *shaper) cacheFor(key shapeKey) *shapeCache {
	if s.latest == nil || s.latest.shapeKey != key {
		s.latest = s.caches[key]
	}
	if s.buffer == nil || s.cached > maxCachedClusters || s.latest == nil && len(s.caches) == maxShapeCaches {
		*s = shaper{buffer: harfbuzz.NewBuffer(), fonts: s.fonts, caches: map[shapeKey]*shapeCache{}}
	}
	if s.latest == nil {
		s.latest = &shapeCache{shapeKey: key, font: s.fontOf(key.face), characters: map[rune][]cluster{}, clusters: map[string][]cluster{}}
		s.caches[key] = s.latest
	}
	return s.latest
}

// run returns a buffer that is valid until the next call.
func (s *shaper) run(runes []rune, key shapeKey) *harfbuzz.Buffer {
	cache := s.cacheFor(key)
	b := s.buffer
	b.Clear()
	b.Flags = harfbuzz.RemoveDefaultIgnorables
	b.Props = harfbuzz.SegmentProperties{Script: key.script, Language: key.language, Direction: harfbuzz.LeftToRight}
	if key.rtl {
		b.Props.Direction = harfbuzz.RightToLeft
	}
	var features []harfbuzz.Feature
	if key.script == language.Latin {
		features = withoutLigatures
	}
	b.AddRunes(runes, 0, len(runes))
	b.Shape(cache.font, features)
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
