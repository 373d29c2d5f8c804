package route

import "testing"

func TestWhichNamesATemplateMayGive(t *testing.T) {
	for _, c := range []struct {
		template, table string
		want            bool
	}{
		{"db.t", "db.t", true},
		{"db.t", "db.tt", false},
		{"db.{t}", "db.orders", true},
		{"db.{t}", "other.orders", false},
		{"db.{t}", "db.a.orders", false},
		{"{db}.raw_{t}_v1", "a.raw_b_v1_v1", true},
		{"{db}.raw_{t}_v1", "a.raw__v1", false},
	} {
		template, err := ParseTemplate(c.template)
		if err != nil {
			t.Fatal(err)
		}
		if got := (&Router{template: template}).MayName(c.table); got != c.want {
			t.Errorf("%s may name %s: %t", c.template, c.table, got)
		}
	}
}
