package web_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/web"
)

func ExampleNewHandler() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }() // this frees all that is on it

	viewer, err := web.NewHandler(device, web.Options{Size: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = viewer.Close() }()
	if err := viewer.AddCloud(ctx, "two points", geom.NewCloud([]float32{0, 0, 0, 1, 2, 3})); err != nil {
		log.Fatal(err)
	}

	server := httptest.NewServer(viewer) // a program calls http.ListenAndServe("127.0.0.1:8080", viewer)
	defer server.Close()
	page, err := http.Get(server.URL)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = page.Body.Close() }()
	fmt.Println(page.Status, page.Header.Get("Content-Type"))
	// Output: 200 OK text/html; charset=utf-8
}
