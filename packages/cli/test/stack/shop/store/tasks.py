def send_receipt(order_id):
    return f"sent {order_id}"
