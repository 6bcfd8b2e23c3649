// Command browser photographs a report in headless Chromium. Its tests drive every control of a report.
//
//	go run . [-width 1280] [-height 900] [-dark] report.html picture.png
//
// A height of 0 takes the whole page, and an output that ends in .pdf prints it.
// Chromium or Chrome is looked for on PATH, or where the variable CHROMIUM says.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

func main() {
	width := flag.Int64("width", 1280, "of the window, in CSS pixels")
	height := flag.Int64("height", 900, "of the window; 0 takes the whole page")
	dark := flag.Bool("dark", false, "prefer the dark theme")
	flag.Parse()
	if err := photograph(flag.Args(), *width, *height, *dark); err != nil {
		log.Fatal(err)
	}
}

func photograph(args []string, width, height int64, dark bool) error {
	if len(args) != 2 {
		return errors.New("give a report and the picture to write")
	}
	ctx, stop := launch(2 * time.Minute)
	defer stop()
	capture := chromedp.CaptureScreenshot()
	if height == 0 {
		capture, height = chromedp.FullScreenshot(100), 900
	}
	if filepath.Ext(args[1]) == ".pdf" {
		capture = chromedp.PrintToPDF(chromedp.PDFPaper(chromedp.PaperA4))
	}
	if err := errors.Join(emulate(ctx, "", dark), chromedp.Do(ctx, chromedp.EmulateViewport(width, height)), open(ctx, args[0], "")); err != nil {
		return err
	}
	picture, err := chromedp.Run(ctx, capture)
	if err != nil {
		return err
	}
	return os.WriteFile(args[1], picture, 0o666)
}

// launch starts a browser with an empty profile. chromedp turns its sandbox off only for root, where it cannot run.
func launch(limit time.Duration) (context.Context, func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-lcd-text", true),
		chromedp.WSURLReadTimeout(limit))
	if path := os.Getenv("CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	ctx, stopClock := context.WithTimeout(context.Background(), limit)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	return ctx, func() { stopTab(); stopBrowser(); stopClock() }
}

// emulate sets the medium ("print", or empty for the screen) and the preferred theme.
func emulate(ctx context.Context, medium string, dark bool) error {
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: medium, Features: []*emulation.MediaFeature{scheme}})
	return err
}

func open(ctx context.Context, path, fragment string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path), Fragment: fragment}
	return chromedp.Do(ctx, chromedp.Navigate(address.String()))
}
