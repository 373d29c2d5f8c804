package column

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOnlyTheSpecsPromotionsAreAllowed(t *testing.T) {
	names := []string{"boolean", "int", "long", "float", "double", "decimal(5,2)", "decimal(9,2)", "decimal(9,3)", "date", "timestamp", "string", "binary", "fixed[2]", "fixed[3]"}
	var got []string
	for _, from := range names {
		for _, to := range names {
			narrow, _ := ParseType(from)
			if wide, _ := ParseType(to); narrow.PromotesTo(wide) {
				got = append(got, narrow.String()+" to "+wide.String())
			}
		}
	}
	if want := []string{"int to long", "float to double", "decimal(5,2) to decimal(9,2)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATypeThatHoldsNoSingleValueCannotBeNamed(t *testing.T) {
	for _, name := range []string{"", "integer", "decimal", "decimal(0,0)", "decimal(39,0)", "decimal(2,3)", "fixed", "fixed[0]", "struct", "variant"} {
		if typ, err := ParseType(name); err == nil {
			t.Errorf("%q is read as %s", name, typ)
		}
	}
}

func TestWideningKeepsANumbersValueAndOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	long, double := Of(Long), Of(Double)
	float := func(n int32) Value { return IntValue(int32(math.Float32bits(float32(n) / 8))) }
	for range 2000 {
		a, b := int32(r.Uint32())>>(8+r.IntN(24)), int32(r.Uint32())>>(8+r.IntN(24))
		wideInt, wideFloat := Value(long.AppendWidened(nil, IntValue(a))), Value(double.AppendWidened(nil, float(a)))
		if !slices.Equal(wideInt, LongValue(int64(a))) || !slices.Equal(wideFloat, LongValue(int64(math.Float64bits(float64(a)/8)))) {
			t.Fatalf("%d widens to %x, and an eighth of it to %x", a, wideInt, wideFloat)
		}
		if want := cmp.Compare(a, b); long.Compare(wideInt, IntValue(b)) != want || double.Compare(wideFloat, float(b)) != want {
			t.Fatalf("%d and %d are ordered wrongly", a, b)
		}
	}
}
