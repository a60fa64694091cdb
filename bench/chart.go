//go:build unix

package main

import (
	"fmt"
	"html"
	"math"
)

// chart draws each ratio as a bar that starts at 1, on a scale of powers of two.
func chart(results []result) []byte {
	const row, top, one, perDoubling, width = 24, 44, 580, 64, 900
	height := top + row*len(results) + 12
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="8" y="18" font-weight="bold">Our speed over the peer's</text>
`, width, height)
	for power := -2; power <= 4; power++ {
		x := one + power*perDoubling
		svg = fmt.Appendf(svg, `<path d="M%d %dV%d" stroke="#ddd"/><text x="%[1]d" y="%[4]d" text-anchor="middle" fill="#666">%[5]g×</text>`+"\n", x, top-4, height-8, top-10, math.Exp2(float64(power)))
	}
	for i, r := range results {
		y, length := top+i*row, math.Log2(r.ratio())*perDoubling
		svg = fmt.Appendf(svg, `<text x="8" y="%d">%s <tspan fill="#666">against %s</tspan></text>`, y+15, r.name, html.EscapeString(r.peer))
		svg = fmt.Appendf(svg, `<rect x="%.0f" y="%d" width="%.0f" height="16" fill="#00758f"/>`, one+min(length, 0), y+2, max(math.Abs(length), 1))
		svg = fmt.Appendf(svg, `<text x="%.0f" y="%d">%.2f×</text>`+"\n", one+max(length, 0)+6, y+15, r.ratio())
	}
	return append(svg, "</svg>\n"...)
}
