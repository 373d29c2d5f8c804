package addfiles

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

const withB = "[1/10 2/20]"

func (l *logged) startWithB() {
	l.declare(nil, "id long 1 x", "b integer 2 y")
	l.commit(l.write(nil, "1:x long, 2:y int", row{1, 10}, row{2, 20}, row{3, 30}))
	l.commit(l.hide("f1", 3)...)
}

func TestAColumnThatComesBackHasItsValues(t *testing.T) {
	for name, without := range map[string]func(l *logged){
		"copied while dropped": func(l *logged) {
			l.args.FormatVersion, l.args.ConvertFiles = nil, new(true)
			l.declare(nil, "id long 1 x")
			l.follow()
		},
		"copied while ignored": func(l *logged) {
			l.args.FormatVersion, l.args.ConvertFiles, l.args.IgnoreColumns = nil, new(true), []string{"b"}
			l.follow()
			l.args.IgnoreColumns = nil
		},
		"compacted while dropped": func(l *logged) {
			l.follow()
			l.declare(nil, "id long 1 x")
			l.follow()
			l.compact()
		},
		"compacted before it was ever declared": func(l *logged) {
			l.declare(nil, "id long 1 x")
			l.follow()
			l.compact()
		},
	} {
		t.Run(name, func(t *testing.T) {
			inLoggedWorld(t, func(l *logged) {
				l.startWithB()
				without(l)
				l.declare(nil, "id long 1 x", "b integer 2 y")
				l.args.Mode = nil
				check.Contains(t, l.refusal(), `registered again for the source's column "b"`, `mode = "mirror"`)
				l.args.Mode = new("mirror")
				l.follow()
				l.want("the rows", l.scan(), withB)
			})
		})
	}
}

func TestAColumnComesBackAsWideAsItWas(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.startWithB()
		l.args.Mode = nil
		for _, columns := range [][]string{{"b long 2 y"}, nil, {"b integer 2 y"}} {
			l.declare(nil, append([]string{"id long 1 x"}, columns...)...)
			check.Contains(t, l.plan().Review.Tables["db.a"].Now.OutOfSync, "it waits for an apply")
			l.follow()
		}
		l.want("the rows", l.scan(), withB)
	})
}

func TestFilesAreRegisteredAgainWhenANameLeadsToAnotherColumn(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.declare(nil, "x long 1 id", "id long 2 b")
		l.commit(l.write(nil, "id long, b long", row{1, 10}, row{2, 20}))
		l.follow()
		l.declare(nil, "id long", "b long")
		check.Contains(t, l.plan().Review.Tables["db.a"].Report, "replace 1 file")
		l.follow()
		l.want("the rows", l.scan(), withB)
	})
}
