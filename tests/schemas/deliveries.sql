-- A shop that delivers, named as Django names things: several schemas, guest orders, composite keys, a partitioned
-- table, and reserved words as names.

CREATE SCHEMA sales;
CREATE SCHEMA logistics;

CREATE TABLE django_migrations (id serial PRIMARY KEY, app varchar(255) NOT NULL, name varchar(255) NOT NULL);
CREATE TABLE django_session (session_key varchar(40) PRIMARY KEY, session_data text NOT NULL, expire_date timestamptz);

CREATE TABLE auth_user (
    id serial PRIMARY KEY,
    username varchar(150) NOT NULL UNIQUE,
    password varchar(128) NOT NULL,
    first_name varchar(150) NOT NULL,
    last_name varchar(150) NOT NULL,
    email varchar(254) NOT NULL,
    is_staff boolean NOT NULL
);
CREATE TABLE auth_group (id serial PRIMARY KEY, name varchar(150) NOT NULL UNIQUE);
CREATE TABLE auth_user_groups (id serial PRIMARY KEY, user_id integer NOT NULL, group_id integer NOT NULL);

CREATE TABLE sales.shop_customer (
    id bigserial PRIMARY KEY,
    user_id integer NOT NULL UNIQUE REFERENCES auth_user,
    account_number varchar(12) NOT NULL UNIQUE,
    name varchar(200) NOT NULL,
    phone varchar(32),
    credit_balance numeric(10, 2) NOT NULL,
    "group" varchar(20) NOT NULL
);

CREATE TABLE sales.shop_address (
    id bigserial PRIMARY KEY,
    customer_id bigint NOT NULL REFERENCES sales.shop_customer,
    street varchar(200) NOT NULL,
    city varchar(100) NOT NULL,
    postcode varchar(12) NOT NULL,
    "default" boolean NOT NULL
);

CREATE TABLE sales.shop_product (
    id bigserial PRIMARY KEY,
    sku varchar(20) NOT NULL UNIQUE,
    name varchar(200) NOT NULL,
    "desc" text NOT NULL,
    price numeric(10, 2) NOT NULL,
    stock integer NOT NULL,
    created_by_id integer REFERENCES auth_user
);

CREATE TABLE sales."order" (
    id bigserial PRIMARY KEY,
    reference varchar(12) NOT NULL UNIQUE,
    customer_id bigint REFERENCES sales.shop_customer,
    guest_email varchar(254),
    status varchar(20) NOT NULL,
    total numeric(10, 2) NOT NULL,
    placed_at timestamptz NOT NULL
);
CREATE INDEX ON sales."order" (customer_id);
COMMENT ON COLUMN sales."order".guest_email IS 'Set when the buyer has no account';

CREATE TABLE sales.shop_orderitem (
    id bigserial PRIMARY KEY,
    order_id bigint NOT NULL REFERENCES sales."order",
    product_id bigint NOT NULL REFERENCES sales.shop_product,
    quantity integer NOT NULL,
    unit_price numeric(10, 2) NOT NULL
);
CREATE INDEX ON sales.shop_orderitem (order_id);

CREATE TABLE logistics.fleet_depot (
    id bigserial PRIMARY KEY,
    name varchar(100) NOT NULL,
    city varchar(100) NOT NULL,
    phone varchar(32) NOT NULL,
    opening_hours varchar(100) NOT NULL
);

CREATE TABLE logistics.fleet_driver (
    id bigserial PRIMARY KEY,
    user_id integer NOT NULL UNIQUE REFERENCES auth_user,
    depot_id bigint NOT NULL REFERENCES logistics.fleet_depot,
    name varchar(200) NOT NULL,
    phone varchar(32) NOT NULL,
    driving_licence_number varchar(20) NOT NULL
);

-- order_id has no foreign key: only its name leads to the other schema.
CREATE TABLE logistics.tracking_parcel (
    id bigserial PRIMARY KEY,
    order_id bigint NOT NULL,
    driver_id bigint REFERENCES logistics.fleet_driver,
    tracking_number varchar(20) NOT NULL UNIQUE,
    status varchar(20) NOT NULL,
    "from" varchar(100) NOT NULL,
    "to" varchar(100) NOT NULL,
    shipped_at timestamptz,
    estimated_delivery date,
    delivered_at timestamptz
);
CREATE INDEX ON logistics.tracking_parcel (order_id);

CREATE TABLE logistics.tracking_event (
    parcel_id bigint NOT NULL REFERENCES logistics.tracking_parcel,
    occurred_at timestamptz NOT NULL,
    depot_id bigint REFERENCES logistics.fleet_depot,
    status varchar(20) NOT NULL,
    description varchar(200) NOT NULL,
    PRIMARY KEY (parcel_id, occurred_at)
) PARTITION BY RANGE (occurred_at);
CREATE TABLE logistics.tracking_event_2020 PARTITION OF logistics.tracking_event
    FOR VALUES FROM ('2020-01-01') TO ('2021-01-01');
CREATE TABLE logistics.tracking_event_default PARTITION OF logistics.tracking_event DEFAULT;

CREATE TABLE logistics.tracking_attempt (
    parcel_id bigint NOT NULL REFERENCES logistics.tracking_parcel,
    attempt_number integer NOT NULL,
    attempted_at timestamptz NOT NULL,
    outcome varchar(20) NOT NULL,
    PRIMARY KEY (parcel_id, attempt_number)
);

CREATE TABLE logistics.tracking_proof (
    id bigserial PRIMARY KEY,
    parcel_id bigint NOT NULL,
    attempt_number integer NOT NULL,
    left_with varchar(100) NOT NULL,
    signature bytea,
    FOREIGN KEY (parcel_id, attempt_number) REFERENCES logistics.tracking_attempt
);

INSERT INTO django_migrations VALUES (1, 'shop', '0001_initial');
INSERT INTO django_session VALUES ('secret-session', 'secret-data', now() + interval '1 day');
INSERT INTO auth_user VALUES
    (11, 'customer1', 'secret-hash-1', 'Customer', 'One', 'Customer.One@example.com', false),
    (12, 'customer2', 'secret-hash-2', 'Customer', 'Two', 'customer.two@example.com', false),
    (13, 'customer3', 'secret-hash-3', 'Customer', 'Three', 'customer.three@example.com', false),
    (14, 'driver1', 'secret-hash-4', 'Driver', 'One', 'driver.one@example.com', true);
INSERT INTO auth_group VALUES (1, 'drivers');
INSERT INTO auth_user_groups VALUES (1, 14, 1);
INSERT INTO sales.shop_customer VALUES
    (1, 11, 'A-1001', 'Customer One', '+1 (202) 555-0101', 12.50, 'retail'),
    (2, 12, 'A-1002', 'Customer Two', '202.555.0102', 0, 'trade'),
    (3, 13, 'A-1003', 'Customer Three', '12025550103', 0, 'retail');
INSERT INTO sales.shop_address VALUES
    (1, 1, '1 Example Road', 'North Town', '10001', true), (2, 2, '2 Example Road', 'South Town', '20002', true);
INSERT INTO sales.shop_product VALUES
    (1, 'KET-1', 'Kettle', 'Steel, 1.7 litres', 30, 14, 14),
    (2, 'MUG-1', 'Mug', 'Stoneware', 8, 0, 14),
    (3, 'LMP-1', 'Desk lamp', 'With a dimmer', 45, 3, NULL);
INSERT INTO sales."order" VALUES
    (1, 'ORD-1001', 1, NULL, 'delivered', 46, now() - interval '20 days'),
    (2, 'ORD-1002', 1, NULL, 'shipped', 45, now() - interval '2 days'),
    (3, 'ORD-1003', 2, NULL, 'packing', 30, now() - interval '1 day'),
    (4, 'ORD-1004', NULL, 'Guest.One@example.com', 'shipped', 8, now() - interval '3 days'),
    (5, 'ORD-1005', NULL, 'guest.two@example.com', 'cancelled', 45, now() - interval '6 days');
INSERT INTO sales.shop_orderitem VALUES
    (1, 1, 1, 1, 30), (2, 1, 2, 2, 8), (3, 2, 3, 1, 45), (4, 3, 1, 1, 30), (5, 4, 2, 1, 8), (6, 5, 3, 1, 45);
INSERT INTO logistics.fleet_depot VALUES
    (1, 'North Depot', 'North Town', '202-555-0190', 'Every day, 7 to 7'),
    (2, 'South Depot', 'South Town', '202-555-0191', 'Monday to Friday, 8 to 6');
INSERT INTO logistics.fleet_driver VALUES (1, 14, 1, 'Driver One', '202 555 0180', 'secret-licence');
INSERT INTO logistics.tracking_parcel VALUES
    (1, 1, 1, 'TRK-1001', 'delivered', 'South Town', 'North Town', now() - interval '19 days', current_date - 17,
     now() - interval '16 days'),
    (2, 2, 1, 'TRK-1002', 'in_transit', 'South Town', 'North Town', now() - interval '1 day', current_date + 1, NULL),
    (3, 3, NULL, 'TRK-1003', 'label_created', 'North Town', 'South Town', NULL, current_date + 3, NULL),
    (4, 4, 1, 'TRK-1004', 'in_transit', 'South Town', 'West Town', now() - interval '2 days', current_date + 2, NULL);
INSERT INTO logistics.tracking_event VALUES
    (1, now() - interval '19 days', 2, 'collected', 'Collected from the shop'),
    (1, now() - interval '16 days', NULL, 'delivered', 'Left with a neighbour'),
    (2, now() - interval '1 day', 2, 'collected', 'Collected from the shop'),
    (2, now() - interval '3 hours', 1, 'in_transit', 'Arrived at the depot'),
    (3, now() - interval '5 hours', NULL, 'label_created', 'Label printed'),
    (4, now() - interval '2 days', 2, 'collected', 'Collected from the shop');
INSERT INTO logistics.tracking_attempt VALUES
    (1, 1, now() - interval '17 days', 'nobody_home'), (1, 2, now() - interval '16 days', 'delivered');
INSERT INTO logistics.tracking_proof VALUES (1, 1, 2, 'Neighbour', '\x00');
