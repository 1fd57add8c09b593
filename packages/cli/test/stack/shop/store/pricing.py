def total_of(cart):
    return sum(item["price"] for item in cart["items"])
