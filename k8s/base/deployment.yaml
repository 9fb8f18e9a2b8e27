apiVersion: apps/v1
kind: Deployment
metadata:
  name: roundtrip
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: roundtrip}
  template:
    metadata:
      labels: {app.kubernetes.io/name: roundtrip}
    spec:
      # Nothing here reads the variables that Kubernetes would set for each Service.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Covers the preStop sleep, ROUNDTRIP_DRAIN, and 3 seconds to hand turns back.
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: roundtrip}
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: roundtrip}
      containers:
        - name: roundtrip
          image: roundtrip
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - secretRef: {name: roundtrip}
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: roundtrip, key: REDIS_PASSWORD}
            - {name: REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@roundtrip-redis:6379"}
            - {name: ROUNDTRIP_REDIS_EMBEDDED, value: "false"}
            - {name: ROUNDTRIP_AGENTS, value: /etc/roundtrip/agents}
            - {name: ROUNDTRIP_DRAIN, value: 35s}
          # One event loop uses one CPU: add replicas, not cores. A CPU limit would only stall that loop.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          startupProbe:
            httpGet: {path: /q/health/started, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Goes on serving until proxies have stopped sending new requests here.
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: agents, mountPath: /etc/roundtrip/agents, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: agents
          configMap: {name: roundtrip-agents}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
