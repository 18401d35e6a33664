package secret

import (
	"math/bits"
	"unicode/utf8"
)

// maxPiece bounds the work at each place in a text, however many secrets there are and however long.
const maxPiece = 64

// index finds any of many texts in another. A long one is held as pieces, which are found side by side.
type index struct {
	// pieces says of each whether it belongs to a password.
	pieces map[string]bool
	// lengths has bit n-1 set if a piece of n bytes starts with the four bytes of the key.
	lengths map[uint32]uint64
	// pairs has a bit for the first two bytes of each piece, which rules out most places without a look-up.
	pairs [256][4]uint64
}

// span is the place of a secret in a text.
type span struct {
	start, end int
	password   bool
}

func (s span) of(text string) string { return text[s.start:s.end] }

func (x *index) add(text string, password bool) {
	if len(text) >= minLength {
		for _, piece := range piecesOf(text) {
			x.addPiece(piece, password)
		}
	}
}

// piecesOf cuts text into pieces of about one size, since a short last one would be found by chance.
func piecesOf(text string) []string {
	if len(text) <= maxPiece {
		return []string{text}
	}
	const room = maxPiece - utf8.UTFMax
	var pieces []string
	for left := (len(text) + room - 1) / room; left > 0; left-- {
		end := characterEnd(text, len(text)/left)
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return pieces
}

// characterEnd moves an offset on until it splits no character.
func characterEnd(text string, offset int) int {
	for range utf8.UTFMax - 1 {
		if offset < len(text) && !utf8.RuneStart(text[offset]) {
			offset++
		}
	}
	return offset
}

func (x *index) addPiece(piece string, password bool) {
	if x.pieces == nil {
		x.pieces, x.lengths = map[string]bool{}, map[uint32]uint64{}
	}
	x.pieces[piece] = password || x.pieces[piece]
	x.lengths[prefixOf(piece)] |= 1 << (len(piece) - 1)
	x.pairs[piece[0]][piece[1]/64] |= 1 << (piece[1] % 64)
}

func prefixOf(text string) uint32 {
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
}

// lengthsAt returns the lengths of the pieces that text may start with, as bits.
func (x *index) lengthsAt(text string) uint64 {
	if x.pairs[text[0]][text[1]/64]&(1<<(text[1]%64)) == 0 {
		return 0
	}
	return x.lengths[prefixOf(text)] & upTo(len(text))
}

// upTo has the bits of the lengths from 1 to n.
func upTo(n int) uint64 { return 1<<n - 1 }

// find returns the places of all pieces, in order. Those that overlap or touch are joined.
func (x *index) find(text string) []span { return x.search(text, true) }

func (x *index) search(text string, joinTouching bool) []span {
	var found []span
	var last span
	for i := 0; i+minLength <= len(text); i++ {
		lengths := x.lengthsAt(text[i:])
		if last.end > i && last.end-last.start >= minConsoleLength*utf8.UTFMax {
			lengths &^= upTo(last.end - i) // what lies within is masked at every level anyway
		}
		for ; lengths != 0; lengths &= lengths - 1 {
			end := i + bits.TrailingZeros64(lengths) + 1
			password, ok := x.pieces[text[i:end]]
			switch {
			case !ok:
			case found != nil && (i < last.end || i == last.end && joinTouching):
				last.end, last.password = max(last.end, end), last.password || password
				found[len(found)-1] = last
			default:
				last = span{i, end, password}
				found = append(found, last)
			}
		}
	}
	return found
}

// collect adds to seen each piece that text holds.
func (x *index) collect(text string, seen map[string]bool) {
	for i := 0; i+minLength <= len(text); i++ {
		for lengths := x.lengthsAt(text[i:]); lengths != 0; lengths &= lengths - 1 {
			candidate := text[i : i+bits.TrailingZeros64(lengths)+1]
			if _, ok := x.pieces[candidate]; ok {
				seen[candidate] = true
			}
		}
	}
}
