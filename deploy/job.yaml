# Runs `voxcast batch` as a Kubernetes indexed Job, one shard a pod. It has not been run on a cluster.
# Set the image, the claim and the arguments, then: kubectl create -f job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  generateName: voxcast-
spec:
  completionMode: Indexed
  completions: 8 # and VOXCAST_SHARD_COUNT below
  parallelism: 4
  # A bad input fails its own shard, and must not stop the others. A retry resumes.
  backoffLimitPerIndex: 2
  # Two pods must not work on one shard at once.
  podReplacementPolicy: Failed
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: voxcast
          image: voxcast:latest # built from Dockerfile, under the name that you pushed
          # Without GPUs, use --device=cpu and remove nvidia.com/gpu.
          args: [batch, /data/frames, --out=/data/voxels, --device=gpu, --, voxelize, --size=0.1]
          env:
            # Keep it equal to completions: a pod cannot see that number, and shards past it would never run.
            - name: VOXCAST_SHARD_COUNT
              value: "8"
          resources:
            requests:
              cpu: 4
            limits:
              memory: 8Gi
              nvidia.com/gpu: 1
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: voxcast-data # ReadWriteMany, for pods on several nodes
