"""Running many searches fairly, keeping the results, and drawing conclusions from them."""
