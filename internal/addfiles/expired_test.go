package addfiles

import "testing"

func TestOverwriteKeepsWhatMayBeTheOnlyCopyOfAnotherToolsFiles(t *testing.T) {
	const (
		theirs = "create; put a b; add-files a b; compact C a b; "
		may    = "; overwrite; apply; says may be a compaction of files that another tool added"
	)
	tell(t, map[string]string{
		"whose history expired before the first apply": theirs + "compact D C; expire; rm a b; put x" + may + "; has D; delete D; apply; has x; in-sync 1 1",
		"also beside later inserts":                    theirs + "compact D C; insert I; insert J; expire; rm a b; put x" + may + "; has D I J",
		"also after applies in another mode":           theirs + "compact D C; expire; rm a b; put x; apply; put y; apply; expire" + may + "; has D x y",
		"or once it is compacted with ours":            theirs + "compact D C; expire; rm a b; put x; apply; compact E D x" + may,
		"or between two applies":                       "put x; apply; put a; add-files a; compact C a; compact D C; expire; rm a" + may,
		"even if a manifest still names them":          "put x; apply; put a; add-files a; compact C a; expire; rm a" + may + "; append; put y; apply" + may,
		"or that lay outside the source":               "put x /two/a; apply; add-files /two/a; put y; apply; compact C /two/a; put z; apply; expire; rm /two/a" + may,
		"or that the oldest snapshot names":            "create; put /two/a; add-files /two/a; compact C /two/a; expire; rm /two/a; put x" + may,
		"or that was written back":                     "create; put /two/a; add-files /two/a; insert H; delete /two/a; delete H; insert I; expire; put x" + may,

		"originals that are all there come back":      theirs + "expire; gc false; overwrite; apply; has a b",
		"a compaction with its history goes":          theirs + "rm a b; put x; overwrite; apply; has x",
		"so do inserts that have expired":             "create; insert I; insert J; insert K; expire; put x; overwrite; apply; says from other writers: 3 rows; has x",
		"also between two applies":                    "put a; apply; insert I; insert J; insert K; expire; overwrite; apply; has a",
		"also long ago":                               "put a; apply; insert I; insert J; expire; put b; apply; compact C I J; put c; apply; expire; overwrite; apply; has a b c",
		"and an insert beside another tool's files":   "create; put a; add-files a; insert I; expire; overwrite; apply; has a",
		"and one that came after the expired history": theirs + "compact D C; expire; delete D; put x; rm a b; apply; insert I; overwrite; apply; has x",
	})
}

func TestExcludingAFileThatNoManifestNamesSaysThatItStays(t *testing.T) {
	const stays = "; plan; says files whose rows stay in the table"
	tell(t, map[string]string{
		"until it is named again":           forgotten + "exclude p=1/a" + stays + "; put p=3/f; apply" + stays + "; exclude; plan; quiet",
		"after our own expiry":              "expire-after 1s;" + compacted + "compact p=1/D p=1/C; put p=3/e; apply; exclude p=1/*" + stays + "; put p=3/f; apply; drifts no longer names",
		"with all of its folder":            forgotten + "exclude p=1/**" + stays,
		"if it is dropped from files":       "put a b c; files a b; apply; compact C a b; compact D C; files a b c; apply; expire; files b c" + stays,
		"under mirror, where it has to":     "mirror;" + forgotten + "exclude p=1/a" + stays,
		"but not where mirror takes it out": "mirror;" + forgotten + "put p=3/f; apply; exclude p=1/a; apply; quiet; in-sync 5 5",
		"nor for another file":              forgotten + "put p=3/f; exclude p=3/f; plan; quiet",
		"nor for what expiry deleted":       forgotten + "rm p=1/a p=1/b; put p=3/f; apply; quiet; exclude p=3/g; plan; quiet",
	})
}

func TestAResourceThatTheTableDoesNotRecogniseDoublesNoRows(t *testing.T) {
	for _, mode := range []string{"append", "mirror"} {
		t.Run(mode, func(t *testing.T) {
			start := mode + ";"
			tell(t, map[string]string{
				"its lake was copied": start + "put a b; apply; lose-state; copy /two/; put /two/c; apply; has a b; errors two/a possible_replacement, two/b possible_replacement, " +
					"two/c possible_replacement; overwrite; apply; has /two/a /two/b /two/c",
				"the earlier arguments are a remedy": start + "put a; apply; lose-state; copy /two/; apply; pattern /one/; apply; mirror; pattern /two/; apply; has /two/a",
				"and partly written again":           start + twoPartitions + "lose-state; copy /two/; rm /two/p=2/c; put /two/p=2/x /two/p=3/y; apply; has p=1/a p=1/b p=2/c p=2/d /two/p=3/y",
				"it lost its state twice": start + "put p=1/a; files p=1/a; apply; lose-state; put p=2/b; files p=2/b; accept; apply; reject; lose-state;" +
					"put /two/p=1/x; copy /two/; rm /two/p=1/a; files /two/p=1/x /two/p=2/b; apply; has p=1/a p=2/b",
				"an excluded file cannot be looked for": start + "put a b; apply; lose-state; exclude a; rm a b; put x; fail denied a; apply; has a b",
				"after a compaction":                    start + "put a; apply; compact C a; lose-state; copy /two/; apply; has C",
				"it moved, and was written again":       start + "put p=1/a; apply; compact p=1/C p=1/a; lose-state; rm p=1/a; pattern /two/; put /two/p=1/x /two/p=2/y; apply; has p=1/C /two/p=2/y",
				"it moved after expiry": start + "put p=1/a; apply; compact p=1/C p=1/a; compact p=1/D p=1/C; expire; lose-state; move /two/; put /two/p=2/y; apply; has p=1/D /two/p=2/y;" +
					"put /two/p=2/z; apply; has p=1/D /two/p=2/y /two/p=2/z",
				"its list changed after expiry": start + "put p=1/a p=2/b p=2/c; files p=1/a p=2/b p=2/c; apply; compact p=1/C p=1/a; compact p=1/D p=1/C; expire; lose-state;" +
					"rm p=1/a; put p=1/x; files p=1/x p=2/b; apply; has p=1/D p=2/b p=2/c",

				"a second source has files of the same name and size": start + "put a /two/a; apply; use two;" + start + "apply; has a /two/a; put /two/b b; apply; use one; apply; has a b /two/a /two/b",
				"it joins a compacted table":                          start + forgotten + "use two;" + start + "put /two/p=1/x; apply; has p=1/D p=2/c p=2/d p=3/e /two/p=1/x",
				"where that is unsure, it is accepted once": start + "put a; apply; compact C a; rm a; use two;" + start + "put /two/x; apply; has C; accept; apply; reject;" +
					"put /two/y; apply; has C /two/x /two/y",
			})
		})
	}
}

func TestAppendHoldsBackTheCopiesOfItsOwnFiles(t *testing.T) {
	tell(t, map[string]string{
		"with all that may have come along": twoPartitions + "copy /two/; rm /two/p=2/c /two/p=2/d; put /two/p=2/x /two/p=3/y; apply; has p=1/a p=1/b p=2/c p=2/d /two/p=3/y; mirror; apply; in-sync 4 4",
		"until they are accepted":           "put a; apply; copy /two/; apply; has a; accept; apply; has a /two/a",
		"or the originals are removed":      "put a; apply; copy /two/; remove /one/**; apply; has /two/a",
		"a list's other partitions go on":   "put p=1/a p=2/b; files p=1/a p=2/b; apply; copy /two/; put p=2/c; files /two/p=1/a p=2/c; apply; errors two/p=1/a possible_replacement",
	})
}
