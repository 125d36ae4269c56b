package scan

import (
	"image"
	"image/draw"
)

type point struct{ x, y float64 }

// A pyramid is a picture in grey and its successive halvings.
type pyramid []*image.Gray

func pyramidOf(picture image.Image) pyramid {
	bounds := picture.Bounds()
	grey := image.NewGray(image.Rect(0, 0, bounds.Dx(), bounds.Dy()))
	band := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1)) // the library is fast only when it draws on RGBA
	for y := range bounds.Dy() {
		draw.Draw(band, band.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(band, band.Rect, picture, bounds.Min.Add(image.Pt(0, y)), draw.Over)
		for x := range bounds.Dx() {
			c := band.Pix[4*x:]
			grey.Pix[y*grey.Stride+x] = uint8((77*int(c[0]) + 150*int(c[1]) + 29*int(c[2])) >> 8)
		}
	}
	p := pyramid{grey}
	for min(grey.Rect.Dx(), grey.Rect.Dy()) > 1 {
		grey = halve(grey)
		p = append(p, grey)
	}
	return p
}

func halve(from *image.Gray) *image.Gray {
	to := image.NewGray(image.Rect(0, 0, from.Rect.Dx()/2, from.Rect.Dy()/2))
	for y := range to.Rect.Dy() {
		upper, lower := from.Pix[2*y*from.Stride:], from.Pix[(2*y+1)*from.Stride:]
		for x := range to.Rect.Dx() {
			to.Pix[y*to.Stride+x] = uint8((int(upper[2*x]) + int(upper[2*x+1]) + int(lower[2*x]) + int(lower[2*x+1])) / 4)
		}
	}
	return to
}

// sample makes a picture whose pixels come from where source says, which is about step pixels apart.
// A large step reads a halving, or thin strokes would fall between the samples.
func (p pyramid) sample(width, height int, step float64, source func(point) point) *image.Gray {
	level, scale := 0, 1.0
	for step*scale > 1.6 && level+1 < len(p) {
		level, scale = level+1, scale/2
	}
	from, to := p[level], image.NewGray(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			at := source(point{float64(x) + 0.5, float64(y) + 0.5})
			left, right, across := neighbours(at.x*scale, from.Rect.Dx())
			top, bottom, down := neighbours(at.y*scale, from.Rect.Dy())
			upper, lower := from.Pix[top*from.Stride:], from.Pix[bottom*from.Stride:]
			above := int(upper[left])*(256-across) + int(upper[right])*across
			below := int(lower[left])*(256-across) + int(lower[right])*across
			to.Pix[y*width+x] = uint8((above*(256-down) + below*down) >> 16)
		}
	}
	return to
}

// neighbours returns the pixels on both sides of a position, and the second's share out of 256.
func neighbours(position float64, size int) (first, second, share int) {
	fixed := min(max(int(position*256)-128, 0), (size-1)*256)
	return fixed >> 8, min(fixed>>8+1, size-1), fixed & 255
}

// percentiles returns a function that gives the shade which a percentage of the picture is darker than.
func percentiles(picture *image.Gray) func(percent int) int {
	var counts [256]int
	for _, shade := range picture.Pix {
		counts[shade]++
	}
	return func(percent int) (shade int) {
		for rest := len(picture.Pix) * percent / 100; rest >= counts[shade]; shade++ {
			rest -= counts[shade]
		}
		return shade
	}
}

// inkOf marks with 255 the pixels that are below a percentage of their surroundings, so that shadows do not count.
func inkOf(picture *image.Gray, radius, percent int) *image.Gray {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	sums := make([]uint32, (width+1)*(height+1))
	for y := range height {
		var row uint32
		for x := range width {
			row += uint32(picture.Pix[y*width+x])
			sums[(y+1)*(width+1)+x+1] = sums[y*(width+1)+x+1] + row
		}
	}
	ink := image.NewGray(picture.Rect)
	for y := range height {
		top, bottom := max(y-radius, 0), min(y+radius+1, height)
		above, below := sums[top*(width+1):], sums[bottom*(width+1):]
		for x := range width {
			left, right := max(x-radius, 0), min(x+radius+1, width)
			around := int(below[right] - below[left] - above[right] + above[left])
			if int(picture.Pix[y*width+x])*(right-left)*(bottom-top)*100 < around*percent {
				ink.Pix[y*width+x] = 255
			}
		}
	}
	return ink
}

func transpose(from *image.Gray) *image.Gray {
	to := image.NewGray(image.Rect(0, 0, from.Rect.Dy(), from.Rect.Dx()))
	for y := range from.Rect.Dy() {
		for x, shade := range from.Pix[y*from.Stride:][:from.Rect.Dx()] {
			to.Pix[x*to.Stride+y] = shade
		}
	}
	return to
}

func transposed(r image.Rectangle) image.Rectangle {
	return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
}

// shareOf returns the mean of a rectangle's pixels, from 0 to 1.
func shareOf(mask *image.Gray, r image.Rectangle) float64 {
	sum, within := 0, r.Intersect(mask.Rect)
	for y := within.Min.Y; y < within.Max.Y; y++ {
		for _, shade := range mask.Pix[y*mask.Stride:][within.Min.X:within.Max.X] {
			sum += int(shade)
		}
	}
	return float64(sum) / float64(255*max(r.Dx()*r.Dy(), 1))
}
