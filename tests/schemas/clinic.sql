-- A clinic, named as Rails names things, with no foreign keys.

CREATE TABLE schema_migrations (version varchar PRIMARY KEY);
CREATE TABLE ar_internal_metadata (key varchar PRIMARY KEY, value varchar, created_at timestamp NOT NULL DEFAULT now());

CREATE TABLE delayed_jobs (
    id bigserial PRIMARY KEY,
    attempts integer NOT NULL DEFAULT 0,
    handler text NOT NULL,
    queue varchar,
    run_at timestamp,
    locked_at timestamp
);

CREATE TABLE versions (
    id bigserial PRIMARY KEY,
    item_type varchar NOT NULL,
    item_id bigint NOT NULL,
    event varchar NOT NULL,
    whodunnit varchar,
    object text
);

CREATE TABLE users (
    id bigserial PRIMARY KEY,
    email varchar NOT NULL UNIQUE,
    encrypted_password varchar NOT NULL,
    reset_password_token varchar,
    password_changed_at timestamp,
    role varchar NOT NULL
);
COMMENT ON TABLE users IS 'Logins for the front desk';

CREATE TABLE locations (
    id bigserial PRIMARY KEY,
    name varchar NOT NULL,
    address varchar NOT NULL,
    phone varchar NOT NULL,
    opening_hours varchar NOT NULL
);

CREATE TABLE doctors (
    id bigserial PRIMARY KEY,
    location_id bigint NOT NULL,
    first_name varchar NOT NULL,
    last_name varchar NOT NULL,
    specialty varchar NOT NULL,
    email varchar NOT NULL,
    license_number varchar NOT NULL
);

CREATE TABLE services (
    id bigserial PRIMARY KEY,
    name varchar NOT NULL,
    duration_minutes integer NOT NULL,
    price_cents integer NOT NULL
);

CREATE TABLE medications (id bigserial PRIMARY KEY, name varchar NOT NULL, strength varchar NOT NULL, form varchar);

CREATE TABLE patients (
    id bigserial PRIMARY KEY,
    patient_number varchar NOT NULL UNIQUE,
    first_name varchar NOT NULL,
    last_name varchar NOT NULL,
    date_of_birth date NOT NULL,
    emergency_contact_phone varchar,
    phone varchar,
    email varchar,
    ssn varchar,
    insurance_provider varchar,
    insurance_number varchar,
    primary_doctor_id bigint,
    photo bytea,
    created_at timestamp NOT NULL DEFAULT now(),
    updated_at timestamp NOT NULL DEFAULT now()
);

CREATE TABLE appointments (
    id bigserial PRIMARY KEY,
    patient_id bigint NOT NULL,
    doctor_id bigint NOT NULL,
    service_id bigint NOT NULL,
    location_id bigint NOT NULL,
    starts_at timestamp NOT NULL,
    status varchar NOT NULL,
    reason varchar,
    created_by_user_id bigint,
    created_at timestamp NOT NULL DEFAULT now(),
    updated_at timestamp NOT NULL DEFAULT now()
);
CREATE INDEX ON appointments (patient_id);

CREATE TABLE prescriptions (
    id bigserial PRIMARY KEY,
    patient_id bigint NOT NULL,
    doctor_id bigint NOT NULL,
    medication_id bigint NOT NULL,
    dosage varchar NOT NULL,
    refills_remaining integer NOT NULL,
    status varchar NOT NULL,
    prescribed_on date NOT NULL,
    expires_on date NOT NULL
);
CREATE INDEX ON prescriptions (patient_id);

CREATE TABLE invoices (
    id bigserial PRIMARY KEY,
    appointment_id bigint NOT NULL,
    number varchar NOT NULL UNIQUE,
    status varchar NOT NULL,
    total_cents integer NOT NULL,
    balance_cents integer NOT NULL,
    issued_on date NOT NULL,
    due_on date NOT NULL
);
CREATE INDEX ON invoices (appointment_id);

CREATE TABLE payments (
    id bigserial PRIMARY KEY,
    invoice_id bigint NOT NULL,
    amount_cents integer NOT NULL,
    card_last4 varchar,
    card_token varchar,
    paid_at timestamp NOT NULL
);
CREATE INDEX ON payments (invoice_id);

INSERT INTO schema_migrations VALUES ('20240101000000');
INSERT INTO delayed_jobs (handler, queue, run_at) VALUES ('ReminderJob', 'mail', now());
INSERT INTO users VALUES (1, 'desk@example.com', 'secret-hash', 'secret-reset', now(), 'reception');
INSERT INTO locations VALUES
    (1, 'North Clinic', '1 Example Road', '202-555-0190', 'Monday to Friday, 8 to 6'),
    (2, 'South Clinic', '2 Example Road', '202-555-0191', 'Monday to Saturday, 9 to 5');
INSERT INTO doctors VALUES
    (1, 1, 'Doctor', 'One', 'General practice', 'doctor.one@example.com', 'secret-licence-1'),
    (2, 2, 'Doctor', 'Two', 'Dermatology', 'doctor.two@example.com', 'secret-licence-2');
INSERT INTO services VALUES (1, 'Check-up', 30, 9000), (2, 'Skin consultation', 20, 12000), (3, 'Flu shot', 10, 2500);
INSERT INTO medications VALUES (1, 'Amoxicillin', '500 mg', 'capsule'), (2, 'Hydrocortisone', '1%', 'cream');
INSERT INTO patients VALUES
    (1, 'P-1001', 'Patient', 'One', '1980-01-01', '202-555-0102', '(202) 555-0101', 'Patient.One@example.com',
     '000-00-0001', 'Example Health', 'secret-insurance-1', 1, '\x00'),
    (2, 'P-1002', 'Patient', 'Two', '1990-02-02', NULL, '+1 202 555 0102', 'patient.two@example.com',
     '000-00-0002', 'Example Health', 'secret-insurance-2', 2, NULL);
INSERT INTO appointments VALUES
    (1, 1, 1, 1, 1, current_date - 60 + time '09:00', 'completed', 'Yearly check-up', 1),
    (2, 1, 1, 3, 1, current_date - 10 + time '10:30', 'completed', 'Vaccination', 1),
    (3, 1, 2, 2, 2, current_date + 7 + time '14:00', 'scheduled', 'Rash', 1),
    (4, 1, 1, 1, 1, current_date + 90 + time '09:00', 'scheduled', 'Follow-up', NULL),
    (5, 2, 2, 2, 2, current_date - 20 + time '11:00', 'completed', 'Dry skin', 1),
    (6, 2, 2, 2, 2, current_date + 3 + time '15:30', 'scheduled', 'Follow-up', NULL);
INSERT INTO prescriptions VALUES
    (1, 1, 1, 1, 'One capsule three times a day', 0, 'finished', current_date - 60, current_date - 30),
    (2, 1, 2, 2, 'Apply once a day', 2, 'active', current_date - 10, current_date + 170),
    (3, 2, 2, 2, 'Apply twice a day', 1, 'active', current_date - 20, current_date + 160);
INSERT INTO invoices VALUES
    (1, 1, 'INV-1001', 'paid', 9000, 0, current_date - 60, current_date - 30),
    (2, 2, 'INV-1002', 'open', 2500, 2500, current_date - 10, current_date + 20),
    (3, 5, 'INV-1003', 'open', 12000, 7000, current_date - 20, current_date + 10);
INSERT INTO payments VALUES
    (1, 1, 9000, '4242', 'secret-card-1', now() - interval '55 days'),
    (2, 3, 5000, '4444', 'secret-card-2', now() - interval '15 days');
