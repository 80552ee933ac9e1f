CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    phone TEXT NOT NULL UNIQUE,
    email TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL
);
CREATE TABLE products (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    price DECIMAL(10, 2) NOT NULL,
    stock INTEGER NOT NULL
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    status TEXT NOT NULL,
    total DECIMAL(10, 2) NOT NULL,
    placed_on DATE NOT NULL,
    expected_on DATE
);
CREATE TABLE order_lines (
    order_id INTEGER NOT NULL REFERENCES orders (id),
    product_id INTEGER NOT NULL REFERENCES products (id),
    quantity INTEGER NOT NULL,
    PRIMARY KEY (order_id, product_id)
);
CREATE INDEX orders_by_customer ON orders (customer_id, placed_on);

INSERT INTO customers VALUES
    (1, 'Customer One', '+1 202 555 0101', 'one@example.com', hex(randomblob(16))),
    (2, 'Customer Two', '+1 202 555 0102', 'two@example.com', hex(randomblob(16)));
INSERT INTO products VALUES
    (1, 'Enamel kettle', 42.25, 14),
    (2, 'Stoneware teapot', 28.75, 0),
    (3, 'Jasmine tea, 100 g', 7.25, 120),
    (4, 'Tea strainer', 4.75, 33);
INSERT INTO orders VALUES
    (1001, 1, 'delivered', 14.50, date('now', '-30 days'), date('now', '-26 days')),
    (1002, 2, 'packed', 28.75, date('now', '-3 days'), date('now', '+3 days')),
    (1003, 1, 'shipped', 54.25, date('now', '-2 days'), date('now', '+1 day'));
INSERT INTO order_lines VALUES (1001, 3, 2), (1002, 2, 1), (1003, 1, 1), (1003, 3, 1), (1003, 4, 1);
