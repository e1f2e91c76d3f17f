package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"vidimus/client"
)

func Example() {
	c, err := client.New(client.Config{
		URL:          os.Getenv("VIDIMUS_URL"),
		ClientID:     os.Getenv("CLIENT_ID"),
		ClientSecret: os.Getenv("CLIENT_SECRET"),
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()

	answer, err := c.Issue(ctx, client.Document{
		Title:     "Proof of delivery",
		Reference: "parcel-7731",
		Facts:     []client.Fact{{Label: "Declared value", Value: client.Number("219.90")}},
		Events:    []client.Event{{At: time.Date(2026, 3, 4, 9, 30, 0, 0, time.UTC), Action: "Delivered"}},
	}, client.WithKey("parcel-7731/delivered"))
	if err != nil {
		log.Fatal(err)
	}
	pdf, err := c.PDF(ctx, answer.Results[0].ID)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %.4s, charged %d\n", answer.Results[0].Status, pdf, answer.Charged)
	// Output: completed: %PDF, charged 1
}

func ExampleClient_Issue_errors() {
	_, err := exampleClient.Issue(context.Background(), client.Document{Title: "Consent", Paper: "A5"})

	if unsettled, ok := errors.AsType[*client.UnsettledError](err); ok {
		fmt.Println("send it again later, with the key", unsettled.Key)
	} else if apiErr, ok := errors.AsType[*client.Error](err); ok {
		for _, field := range apiErr.Errors {
			fmt.Println(field.Pointer, field.Detail)
		}
	}
	// Output: /paper "A5" is none of A4, Letter
}

func ExampleClient_List() {
	ctx := context.Background()
	_, err := exampleClient.IssueBatch(ctx, []client.Source{
		client.Document{Title: "Order placed", Reference: "order-4821"},
		client.JSON(`{"title": "Order paid", "reference": "order-4821"}`),
	}, client.WithKey("order-4821"))
	if err != nil {
		log.Fatal(err)
	}

	for result, err := range exampleClient.List(ctx, client.Filter{Reference: "order-4821"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Reference, result.Status)
	}
	// Output:
	// order-4821 completed
	// order-4821 completed
}

func ExampleAsync() {
	ctx := context.Background()
	answer, err := exampleClient.Issue(ctx, client.Document{Title: "Annual access log"}, client.Async())
	if err != nil {
		log.Fatal(err)
	}
	result, err := exampleClient.Wait(ctx, answer.Results[0].ID)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status)
	// Output: completed
}

func ExampleReadWebhook() {
	http.HandleFunc("POST /vidimus", func(w http.ResponseWriter, r *http.Request) {
		webhook, err := client.ReadWebhook(r, os.Getenv("WEBHOOK_SECRET"))
		if err != nil {
			http.Error(w, "not from Vidimus", http.StatusUnauthorized)
			return
		}
		log.Println(webhook.Type, webhook.Data.ID)
	})
}
