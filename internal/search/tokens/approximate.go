package tokens

// Approximate is like [Estimate], for a figure that is reported. Estimate errs high on addresses, paths
// and snake_case, which is safe for a budget. In those, a lone sign mostly joins the word after it.
func Approximate[T ~string | ~[]byte](text T) int {
	joined := 0
	for i := 2; i < len(text); i++ {
		if classOf(text[i-1]) == sign && classOf(text[i]) == small && classOf(text[i-2]) != sign {
			joined++
		}
	}
	return Estimate(text) - joined*3/4
}
