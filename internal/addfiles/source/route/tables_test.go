package route

import "testing"

func tableRouter(t *testing.T, pattern, table string) *Router {
	t.Helper()
	p, err := ParseTablePattern(pattern)
	if err != nil {
		t.Fatal(err)
	}
	template, _ := ParseTemplate(table)
	r, err := NewTableRouter(p, template, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestATablePatternMatchesEachPartOfANameOnItsOwn(t *testing.T) {
	for _, c := range []struct{ pattern, table, database, name, want string }{
		{"Sales.{t}", "x.{t}", "sales", "orders", "x.orders"},
		{"sales.{t}", "x.{t}", "sales2", "orders", ""},
		{"{db}_prod.fact_{t}", "{db}.{t}", "eu_prod", "fact_a_b", "eu.a_b"},
		{"s?les.*_v2", "x.y", "sales", "orders_v2", "x.y"},
		{"a+.{t}", "x.{t}", "aa", "b", ""},
		{"*.{t}", "x.{t}", "a.b%2E", "c", "x.c"},
	} {
		name := TableName{Database: c.database, Table: c.name}
		if got := tableRouter(t, c.pattern, c.table).RouteTable(ParseTableName(name.String())).Table; got != c.want || ParseTableName(name.String()) != name {
			t.Errorf("%s sends %s to %q, want %q", c.pattern, name, got, c.want)
		}
	}
}

func TestAMetastoresRouterLocatesByNameAndRoutesNoPath(t *testing.T) {
	r := tableRouter(t, "{db}.{t}", "{db}.{t}")
	place, _ := ParsePlace("s3://w/{db}/{t}", "/")
	if got, err := r.Locate(place, "sales.orders"); got != "s3://w/sales/orders" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := r.Locate(place, "sales.a/../../b"); err == nil {
		t.Errorf("a name has steered its table to %s", got)
	}
	if got := r.NormalizedName("sales.my orders"); got != "sales.my_orders" {
		t.Errorf("the normalized name is %q", got)
	}
	if to := tableRouter(t, "a.b", "x.y").Route("s3://lake/f"); to.Table != "" {
		t.Errorf("a path goes to %s", to.Table)
	}
}
