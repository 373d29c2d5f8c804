package location

import "strings"

// MayBeBase64 reports whether the folder's = may be the padding of a name in Base64, of either alphabet.
// Its length tells nothing, since a slash in such a name makes two folders of it.
func (h HiveFolder) MayBeBase64() bool {
	// The last letter before the padding has two or four bits of zeros.
	var lastLetters string
	switch h.Value {
	case "":
		lastLetters = "AEIMQUYcgkosw048"
	case "=":
		lastLetters = "AQgw"
	default:
		return false
	}
	const alphabets = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+-_"
	return !h.IsCaptured && h.Key != "" && strings.Trim(h.Key, alphabets) == "" && strings.IndexByte(lastLetters, h.Key[len(h.Key)-1]) >= 0
}

// IsLikelyBase64 narrows that to whole names that could be an id or a hash, and are in mixed case as few keys are.
func (h HiveFolder) IsLikelyBase64() bool {
	const shortest = 12
	length := len(h.Key) + len("=") + len(h.Value)
	return h.MayBeBase64() && length >= shortest && length%4 == 0 && h.Key != strings.ToLower(h.Key) && h.Key != strings.ToUpper(h.Key)
}

// IsPlain reports whether a folder has no key after all: its name may be Base64, and nothing shows that it is a key's.
func (r FolderRules) IsPlain(h HiveFolder) bool {
	return r.IsKey != nil && h.MayBeBase64() && !r.IsKey(strings.ToLower(r.KeyFor(h.Key)))
}
