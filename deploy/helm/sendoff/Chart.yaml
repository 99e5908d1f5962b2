apiVersion: v2
name: sendoff
description: A transactional outbox for PostgreSQL with an operator's console
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
