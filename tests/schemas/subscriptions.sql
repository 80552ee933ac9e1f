-- Software sold to businesses, named as Prisma names things. Users reach their organisation through a membership.

CREATE TYPE "Role" AS ENUM ('OWNER', 'ADMIN', 'MEMBER');
CREATE TYPE "BillingInterval" AS ENUM ('MONTHLY', 'YEARLY');
CREATE TYPE "SubscriptionStatus" AS ENUM ('TRIALING', 'ACTIVE', 'PAST_DUE', 'CANCELED');
CREATE TYPE "InvoiceStatus" AS ENUM ('DRAFT', 'OPEN', 'PAID', 'VOID');
CREATE TYPE "TicketStatus" AS ENUM ('OPEN', 'PENDING', 'SOLVED');

CREATE TABLE "_prisma_migrations" (
    "id" varchar(36) PRIMARY KEY,
    "checksum" varchar(64) NOT NULL,
    "migration_name" varchar(255) NOT NULL,
    "finished_at" timestamptz
);

CREATE TABLE "User" (
    "id" text PRIMARY KEY,
    "name" text NOT NULL,
    "email" text NOT NULL UNIQUE,
    "emailVerified" timestamp(3),
    "phoneNumber" text,
    "passwordHash" text NOT NULL,
    "twoFactorSecret" text,
    "createdAt" timestamp(3) NOT NULL DEFAULT now()
);

CREATE TABLE "Session" (
    "id" text PRIMARY KEY,
    "userId" text NOT NULL REFERENCES "User",
    "sessionToken" text NOT NULL UNIQUE,
    "expires" timestamp(3) NOT NULL
);

CREATE TABLE "SupportAgent" ("id" text PRIMARY KEY, "name" text NOT NULL, "email" text NOT NULL);

CREATE TABLE "Organization" (
    "id" text PRIMARY KEY,
    "name" text NOT NULL,
    "billingEmail" text NOT NULL,
    "stripeCustomerId" text,
    "createdById" text NOT NULL REFERENCES "User",
    "createdAt" timestamp(3) NOT NULL DEFAULT now()
);

CREATE TABLE "Membership" (
    "userId" text NOT NULL REFERENCES "User",
    "organizationId" text NOT NULL REFERENCES "Organization",
    "role" "Role" NOT NULL,
    "joinedAt" timestamp(3) NOT NULL DEFAULT now(),
    PRIMARY KEY ("userId", "organizationId")
);

CREATE TABLE "Plan" (
    "id" text PRIMARY KEY,
    "name" text NOT NULL UNIQUE,
    "description" text NOT NULL,
    "price" numeric(10, 2) NOT NULL,
    "currency" text NOT NULL,
    "interval" "BillingInterval" NOT NULL,
    "seatLimit" integer NOT NULL
);

CREATE TABLE "Subscription" (
    "id" text PRIMARY KEY,
    "organizationId" text NOT NULL REFERENCES "Organization",
    "planId" text NOT NULL REFERENCES "Plan",
    "status" "SubscriptionStatus" NOT NULL,
    "seats" integer NOT NULL,
    "startedAt" timestamp(3) NOT NULL,
    "currentPeriodEnd" timestamp(3) NOT NULL,
    "cancelAtPeriodEnd" boolean NOT NULL DEFAULT false
);
CREATE INDEX ON "Subscription" ("organizationId");

CREATE TABLE "Invoice" (
    "id" text PRIMARY KEY,
    "subscriptionId" text NOT NULL REFERENCES "Subscription",
    "number" text NOT NULL UNIQUE,
    "status" "InvoiceStatus" NOT NULL,
    "total" numeric(10, 2) NOT NULL,
    "amountDue" numeric(10, 2) NOT NULL,
    "currency" text NOT NULL,
    "issuedAt" timestamp(3) NOT NULL,
    "dueAt" timestamp(3) NOT NULL,
    "pdf" bytea
);
CREATE INDEX ON "Invoice" ("subscriptionId");

CREATE TABLE "InvoiceLine" (
    "id" serial PRIMARY KEY,
    "invoiceId" text NOT NULL REFERENCES "Invoice",
    "description" text NOT NULL,
    "quantity" integer NOT NULL,
    "unitPrice" numeric(10, 2) NOT NULL
);

CREATE TABLE "PaymentMethod" (
    "id" text PRIMARY KEY,
    "organizationId" text NOT NULL REFERENCES "Organization",
    "brand" text NOT NULL,
    "cardLast4" text NOT NULL,
    "cardNumber" text NOT NULL,
    "expiresOn" date NOT NULL
);

CREATE TABLE "UsageRecord" (
    "id" serial PRIMARY KEY,
    "subscriptionId" text NOT NULL REFERENCES "Subscription",
    "date" date NOT NULL,
    "requestCount" integer NOT NULL,
    "tokenCount" integer NOT NULL
);

CREATE TABLE "ApiKey" (
    "id" text PRIMARY KEY,
    "organizationId" text NOT NULL REFERENCES "Organization",
    "createdById" text NOT NULL REFERENCES "User",
    "name" text NOT NULL,
    "hashedKey" text NOT NULL UNIQUE,
    "lastUsedAt" timestamp(3),
    "createdAt" timestamp(3) NOT NULL DEFAULT now()
);

CREATE TABLE "SupportTicket" (
    "id" serial PRIMARY KEY,
    "organizationId" text NOT NULL REFERENCES "Organization",
    "requesterId" text NOT NULL REFERENCES "User",
    "assigneeId" text REFERENCES "SupportAgent",
    "subject" text NOT NULL,
    "status" "TicketStatus" NOT NULL,
    "createdAt" timestamp(3) NOT NULL,
    "updatedAt" timestamp(3) NOT NULL DEFAULT now()
);

CREATE TABLE "TicketMessage" (
    "id" serial PRIMARY KEY,
    "ticketId" integer NOT NULL REFERENCES "SupportTicket",
    "authorId" text REFERENCES "User",
    "body" text NOT NULL,
    "createdAt" timestamp(3) NOT NULL
);

CREATE TABLE "AuditLog" (
    "id" serial PRIMARY KEY,
    "organizationId" text NOT NULL REFERENCES "Organization",
    "actorId" text REFERENCES "User",
    "action" text NOT NULL,
    "createdAt" timestamp(3) NOT NULL DEFAULT now()
);

INSERT INTO "_prisma_migrations" VALUES ('1', 'abc', '20240101000000_init', now());
INSERT INTO "User" VALUES
    ('user_1', 'User One', 'User.One@example.com', now(), '+12025550101', 'secret-hash-1', 'secret-totp-1'),
    ('user_2', 'User Two', 'user.two@example.com', now(), '202-555-0102', 'secret-hash-2', NULL),
    ('user_3', 'User Three', 'user.three@example.com', NULL, NULL, 'secret-hash-3', NULL);
INSERT INTO "Session" VALUES ('session_1', 'user_1', 'secret-session', now() + interval '1 day');
INSERT INTO "SupportAgent" VALUES ('agent_1', 'Agent One', 'agent.one@example.com');
INSERT INTO "Organization" VALUES
    ('org_1', 'Company One', 'billing.one@example.com', 'cus_1', 'user_1'),
    ('org_2', 'Company Two', 'billing.two@example.com', 'cus_2', 'user_2');
INSERT INTO "Membership" VALUES ('user_1', 'org_1', 'OWNER'), ('user_2', 'org_2', 'OWNER'), ('user_3', 'org_1', 'MEMBER');
INSERT INTO "Plan" VALUES
    ('plan_1', 'Starter', 'For small teams', 10, 'USD', 'MONTHLY', 5),
    ('plan_2', 'Growth', 'For growing teams', 25, 'USD', 'MONTHLY', 50),
    ('plan_3', 'Enterprise', 'With single sign-on', 480, 'USD', 'YEARLY', 1000);
INSERT INTO "Subscription" VALUES
    ('sub_1', 'org_1', 'plan_2', 'ACTIVE', 8, now() - interval '40 days', now() + interval '20 days', false),
    ('sub_2', 'org_2', 'plan_1', 'PAST_DUE', 3, now() - interval '25 days', now() + interval '5 days', true);
INSERT INTO "Invoice" VALUES
    ('inv_1', 'sub_1', 'INV-1001', 'PAID', 200, 0, 'USD', now() - interval '40 days', now() - interval '26 days', '\x00'),
    ('inv_2', 'sub_1', 'INV-1002', 'OPEN', 215, 215, 'USD', now() - interval '10 days', now() + interval '4 days', NULL),
    ('inv_3', 'sub_2', 'INV-1003', 'OPEN', 30, 30, 'USD', now() - interval '25 days', now() - interval '11 days', NULL);
INSERT INTO "InvoiceLine" VALUES
    (1, 'inv_1', 'Growth seats', 8, 25),
    (2, 'inv_2', 'Growth seats', 8, 25),
    (3, 'inv_2', 'Extra storage', 1, 15),
    (4, 'inv_3', 'Starter seats', 3, 10);
INSERT INTO "PaymentMethod" VALUES
    ('card_1', 'org_1', 'Visa', '4242', '4242424242424242', current_date + 400),
    ('card_2', 'org_2', 'Mastercard', '4444', '5555555555554444', current_date - 30);
INSERT INTO "UsageRecord" VALUES
    (1, 'sub_1', current_date - 2, 120, 4000), (2, 'sub_1', current_date - 1, 150, 5200), (3, 'sub_2', current_date - 1, 9, 300);
INSERT INTO "ApiKey" VALUES
    ('key_1', 'org_1', 'user_3', 'Production', 'secret-key-1', now()),
    ('key_2', 'org_2', 'user_2', 'Staging', 'secret-key-2', NULL);
INSERT INTO "SupportTicket" VALUES
    (1, 'org_1', 'user_1', 'agent_1', 'Export is slow', 'PENDING', now() - interval '3 days'),
    (2, 'org_1', 'user_3', NULL, 'Cannot sign in', 'OPEN', now() - interval '1 day'),
    (3, 'org_2', 'user_2', 'agent_1', 'Card was declined', 'SOLVED', now() - interval '9 days');
INSERT INTO "TicketMessage" VALUES
    (1, 1, 'user_1', 'The export takes ten minutes.', now() - interval '3 days'),
    (2, 1, NULL, 'We are looking into it.', now() - interval '2 days'),
    (3, 3, 'user_2', 'Why was the card declined?', now() - interval '9 days');
INSERT INTO "AuditLog" VALUES (1, 'org_1', 'user_3', 'api_key.created');
